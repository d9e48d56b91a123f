import { isDeepStrictEqual } from 'node:util';
import type { HoldAnswer, HotelOperations } from './operations.ts';
import { nameOf, type Stay } from './plan.ts';

const CONCURRENCY = 64;

type Repeat = 'never' | 'afterwards' | 'at once';
type Request = 'place' | 'release';

export interface Tally {
  held: number;
  released: number;
  repeated: number;
  problems: string[];
}

/** One stay in ten repeats its requests, in turn as a late copy and as a racing one. */
function repeatOf(index: number): Repeat {
  if (index % 10 !== 0) return 'never';
  return index % 20 === 0 ? 'afterwards' : 'at once';
}

/** What is wrong with the answers to copies of one request, if anything. */
function faultIn(answers: HoldAnswer[]): string | undefined {
  const changes = [];
  for (const { result } of answers) {
    if ('message' in result) return `was refused: ${result.message}`;
    changes.push(result);
  }
  const originals = changes.filter((change) => !change.duplicated).length;
  if (originals > 1) return 'was repeated, and did not answer with duplicated: true.';
  if (originals === 0 && !answers.some((answer) => answer.retried)) {
    return 'was new, and answered with duplicated: true.';
  }
  const [first, second] = changes;
  if (first && second && !isDeepStrictEqual(first.hold, second.hold)) {
    return 'was repeated, and did not replay its first answer.';
  }
  return undefined;
}

async function playStay(
  hotel: HotelOperations,
  stay: Stay,
  repeat: Repeat,
  tally: Tally,
): Promise<void> {
  const requests: Request[] = stay.checkedOut ? ['place'] : ['place', 'release'];
  const sent = new Map<Request, HoldAnswer[]>();
  for (const request of requests) {
    const copies = Array.from({ length: repeat === 'at once' ? 2 : 1 }, () => hotel[request](stay));
    const answers = await Promise.all(copies);
    sent.set(request, answers);
    if (answers.every(({ result }) => 'message' in result)) break;
    tally[request === 'place' ? 'held' : 'released']++;
  }
  for (const [request, answers] of sent) {
    // A place that comes again after its release must not take the rooms again.
    if (repeat === 'afterwards') answers.push(await hotel[request](stay));
    tally.repeated += answers.length - 1;
    const fault = faultIn(answers);
    if (fault) tally.problems.push(`${nameOf(stay)}: its ${request} ${fault}`);
  }
}

/** Holds every stay, and releases those that did not check out. */
export async function play(
  hotel: HotelOperations,
  stays: Stay[],
  onStayDone: () => void,
): Promise<Tally> {
  const tally: Tally = { held: 0, released: 0, repeated: 0, problems: [] };
  const queue = stays.entries();
  const work = async (): Promise<void> => {
    for (const [index, stay] of queue) {
      await playStay(hotel, stay, repeatOf(index), tally);
      onStayDone();
    }
  };
  await Promise.all(Array.from({ length: CONCURRENCY }, work));
  return tally;
}
