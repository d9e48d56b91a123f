import type { HoldAnswer, HotelOperations } from './operations.ts';
import { nameOf, type Stay } from './plan.ts';

const CONCURRENCY = 64;

type Repeat = 'never' | 'afterwards' | 'at once';
type Request = 'place' | 'release';

/** A repeat too shows the hold as it is then, so its right state depends on when it was sent. */
type Sighting = HoldAnswer & { isReleased: boolean };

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
function faultIn(answers: Sighting[]): string | undefined {
  const changes = [];
  for (const { result, isReleased } of answers) {
    if ('message' in result) return `was refused: ${result.message}`;
    if ((result.hold.state === 'HELD') === isReleased) {
      return `answered ${result.hold.state} ${isReleased ? 'after the' : 'before any'} release.`;
    }
    changes.push(result);
  }
  const originals = changes.filter((change) => !change.duplicated).length;
  if (originals > 1) return 'was repeated, and did not answer with duplicated: true.';
  if (originals === 0 && !answers.some((answer) => answer.retried)) {
    return 'was new, and answered with duplicated: true.';
  }
  const [first, second] = changes;
  if (first && second && first.hold.id !== second.hold.id) {
    return 'was repeated, and answered with another hold.';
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
  const sent = new Map<Request, Sighting[]>();
  let isReleased = false;
  const send = async (request: Request): Promise<Sighting> => {
    const answer = await hotel[request](stay);
    isReleased ||= request === 'release' && 'hold' in answer.result;
    return { ...answer, isReleased };
  };
  for (const request of requests) {
    const copies = Array.from({ length: repeat === 'at once' ? 2 : 1 }, () => send(request));
    const answers = await Promise.all(copies);
    sent.set(request, answers);
    if (answers.every(({ result }) => 'message' in result)) break;
    tally[request === 'place' ? 'held' : 'released']++;
  }
  for (const [request, answers] of sent) {
    // A place that comes again after its release must not take the rooms again.
    if (repeat === 'afterwards') answers.push(await send(request));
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
