import {
  type Caller,
  type EntityManager,
  PLATFORM_TENANT,
  type Transaction,
  timeOrderedId,
} from '../../../server/index.ts';
import { Notification } from '../entities.ts';
import type { AnyKind } from '../kinds/kind.ts';
import { SEVERITIES, type Severity } from '../matcher.ts';
import type { Wording } from '../wording.ts';
import {
  type Frame,
  fittingMembers,
  type Member,
  summaryContent,
  summarySubject,
} from './content.ts';
import { type Candidate, insertSummary, readMembers } from './members-sql.ts';

const DEFAULT_MAX_BYTES = 2000;

interface Text {
  severity: Severity;
  subject: string;
  content: string;
  memberCount: number;
}

/** Makes summaries, and words them. */
export class Summaries {
  readonly #wording: Wording;

  constructor(wording: Wording) {
    this.#wording = wording;
  }

  /**
   * Queues the first of some locked notifications as one message, and says which it took. One alone
   * goes as it is, which tells more than a summary of it.
   */
  async form(
    transaction: Transaction,
    kind: AnyKind,
    waiting: Candidate[],
  ): Promise<{ id: string; members: Candidate[] }> {
    const frame = this.#frame(timeOrderedId(), kind);
    const members = fittingMembers(waiting, frame);
    const [{ id, channel }] = members as [Candidate];
    if (members.length === 1) return { id, members };
    const summary = {
      ...this.#text(members, frame),
      id: frame.id,
      tenantId: PLATFORM_TENANT,
      channel,
    };
    await insertSummary(
      transaction,
      summary,
      members.map((member) => member.id),
    );
    return { id: frame.id, members };
  }

  /**
   * The text of a claimed summary that has waited. It changes only if an operator has discarded
   * members meanwhile. Undefined if none is left.
   */
  async review(
    { em }: Transaction,
    kind: AnyKind,
    { id, memberCount }: Pick<Notification, 'id' | 'memberCount'>,
  ): Promise<Partial<Text> | undefined> {
    const members = await readMembers(em, id);
    if (members.length === 0) return undefined;
    if (members.length === memberCount) return {};
    const text = this.#text(members, this.#frame(id, kind));
    await em.nativeUpdate(Notification, id, text);
    return text;
  }

  /** A key that is limited to tenants gets a text of its own part alone. */
  async contentFor(em: EntityManager, caller: Caller, summary: Notification): Promise<string> {
    if (!caller.tenantIds) return summary.content;
    const own = await readMembers(em, summary.id, caller.tenantIds);
    return own.length > 0 ? summaryContent(own, this.#frame(summary.id)) : '';
  }

  #frame(id: string, kind?: AnyKind): Frame {
    return { id, wording: this.#wording, maxBytes: kind?.maxSummaryBytes ?? DEFAULT_MAX_BYTES };
  }

  #text(members: Member[], frame: Frame): Text {
    const highest = Math.max(...members.map(({ severity }) => SEVERITIES.indexOf(severity)));
    return {
      severity: SEVERITIES[highest] as Severity,
      subject: summarySubject(members.length, this.#wording.language),
      content: summaryContent(members, frame),
      memberCount: members.length,
    };
  }
}
