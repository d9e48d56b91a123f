const HEADER_BYTES = 5;
const WRITES =
  /\b(insert\s+into|update\s+\S+(\s+as)?(\s+\S+)?\s+set|delete\s+from|merge\s+into)\b/i;
const BEGINS = /^\s*(begin|start transaction)\b/i;
const ENDS = /^\s*(commit|rollback)\b(?!\s+to\b)/i;
/** Of PostgreSQL's protocol: Query, Parse, Bind, and those that come between them. */
const MESSAGE_TYPES = 'QPBDESHC';

/** The type of each message that begins in the chunk, with its first two strings. */
function* messagesIn(chunk: Buffer): Generator<[type: string, first: string, second: string]> {
  for (let at = 0; at + HEADER_BYTES <= chunk.length; ) {
    const type = chunk.toString('latin1', at, at + 1);
    if (!MESSAGE_TYPES.includes(type)) return;
    const end = at + 1 + chunk.readUInt32BE(at + 1);
    const [first = '', second = ''] = chunk
      .toString('latin1', at + HEADER_BYTES, end)
      .split('\0', 2);
    yield [type, first, second];
    at = end;
  }
}

/**
 * Follows what a client sends on one connection, to find the writes that commit by themselves. It
 * skips a chunk that begins inside a message, which only costs a chance to cut.
 */
export class AutocommitWatch {
  /** By name, as a prepared statement's text is sent only once. */
  readonly #kinds = new Map<string, Kind>();
  #isInTransaction = false;

  /** Says whether the chunk runs a write outside any transaction. Give it every chunk. */
  writesIn(chunk: Buffer): boolean {
    let writes = false;
    for (const [type, first, second] of messagesIn(chunk)) {
      if (type === 'P') this.#kinds.set(first, kindOf(second));
      const kind = type === 'Q' ? kindOf(first) : type === 'B' && this.#kinds.get(second);
      if (kind === 'begin' || kind === 'end') this.#isInTransaction = kind === 'begin';
      writes ||= kind === 'write' && !this.#isInTransaction;
    }
    return writes;
  }
}

type Kind = 'begin' | 'end' | 'write' | 'other';

function kindOf(sql: string): Kind {
  if (BEGINS.test(sql)) return /;\s*commit\W*$/i.test(sql) ? 'other' : 'begin';
  if (ENDS.test(sql)) return 'end';
  return WRITES.test(sql) ? 'write' : 'other';
}
