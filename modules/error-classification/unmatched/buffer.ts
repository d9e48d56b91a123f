import { WriteBuffer } from '../../../server/public/work.ts';
import type { Context } from '../settings.ts';
import { type Counted, tally } from './tally.ts';
import { writeBatch } from './write-sql.ts';

/** Keeps messages of one kind: in memory at first, so that no call waits for it. */
export function messageBuffer(
  context: Context,
  kind: 'matched' | 'unmatched',
): WriteBuffer<Counted> {
  const { database, settings } = context;
  const hadRule = kind === 'matched';
  const roomNow = (): number => (hadRule ? settings.maxMatchedMessages : settings.maxMessages);
  let lastRoom: number | undefined;
  return new WriteBuffer(context, {
    ...tally(roomNow),
    name: `keeping ${kind} messages`,
    // A smaller room trims the table, even if nothing new has come.
    mustWrite() {
      lastRoom = Math.max(lastRoom ?? 0, roomNow());
      return roomNow() < lastRoom;
    },
    async write(batch) {
      const room = roomNow();
      await database.transaction((transaction) => writeBatch(transaction, batch, hadRule, room));
      lastRoom = room;
    },
  });
}
