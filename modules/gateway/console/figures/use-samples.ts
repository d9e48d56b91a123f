import { type Load, reloadViews, STILL, subscribe, useLoad, useReloads } from 'ballast/console';
import { useEffect, useRef, useState } from 'react';
import { graphql } from '../generated/gql.ts';
import type { SampleFragment } from '../generated/graphql.ts';

const RETRY_MS = 3000;
const KEPT_SAMPLES = 300;

graphql(`
  fragment Sample on QpsSample {
    at
    groups {
      limitId carrier { name enabled } group { id name } mode limit qpsInForce closedUntil
      granted exempt limited wouldWait wouldRefuse
    }
  }
`);
const HISTORY = graphql(`
  query Samples($limitIds: [ID!]) { qpsSamples(limitIds: $limitIds) { ...Sample } }
`);
const LIVE = graphql(`
  subscription LiveQps($limitIds: [ID!]) { liveQps(limitIds: $limitIds) { ...Sample } }
`);

/**
 * The last five minutes of these limits. The history is read again after a lost connection, which
 * fills the gap. While that of other limits loads, the earlier ones stay on the screen.
 */
export function useSamples(ids: string[]): Load<SampleFragment[]> {
  const limitIds = ids.toSorted();
  const key = limitIds.join();
  const { data, error } = useLoad(HISTORY, { limitIds }, STILL);
  const [live, setLive] = useState({ key, samples: [] as SampleFragment[] });
  const shown = useRef<SampleFragment[]>(undefined);
  const round = useReloads();
  useEffect(() => {
    let retry: number | undefined;
    const end = subscribe(
      LIVE,
      { limitIds },
      {
        onData: ({ liveQps }) =>
          setLive((old) => {
            const kept = old.key === key ? old.samples.slice(1 - KEPT_SAMPLES) : [];
            return { key, samples: [...kept, liveQps] };
          }),
        onError: () => {
          retry = setTimeout(reloadViews, RETRY_MS);
        },
      },
    );
    return () => {
      clearTimeout(retry);
      end();
    };
  }, [key, round]);
  if (data) {
    // The history comes last, as it has the names and modes of after a change.
    const all = [...(live.key === key ? live.samples : []), ...data.qpsSamples];
    const byTime = new Map(all.map((sample) => [sample.at, sample]));
    shown.current = [...byTime.values()]
      .sort((a, b) => (a.at < b.at ? -1 : 1))
      .slice(-KEPT_SAMPLES);
  }
  return { data: shown.current, error };
}
