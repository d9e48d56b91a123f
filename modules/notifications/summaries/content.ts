import { asOneLine } from '../../../server/index.ts';
import type { Language } from '../content.ts';
import type { Notification } from '../entities.ts';
import type { Wording } from '../wording.ts';

const MAX_NAME_LENGTH = 40;
const MAX_SUBJECT_LENGTH = 200;
/** Of the room below the heading. The rest is kept for record ids. */
const SHARE_OF_COUNTS = 2 / 3;

const WORDS = {
  heading: { en: 'Summary of # notifications', zh: '通知汇总，共 # 条' },
  time: { en: 'Time: #', zh: '时间：#' },
  critical: { en: 'Critical: #', zh: '紧急：# 条' },
  held: { en: 'Held back by a silence: #', zh: '静默期间暂缓：# 条' },
  escalated: { en: 'Not acknowledged in time: #', zh: '超时未确认：# 条' },
  MESSAGE: { en: 'Messages', zh: '消息' },
  ALERT: { en: 'Ballast alerts', zh: 'Ballast 告警' },
} satisfies Record<string, Record<Language, string>>;

/** What a summary tells of a notification. */
export interface Member
  extends Pick<
    Notification,
    | 'tenantId'
    | 'tenantName'
    | 'origin'
    | 'severity'
    | 'subject'
    | 'reason'
    | 'recordId'
    | 'silenceId'
    | 'escalatedAfterSeconds'
  > {
  occurredAt: Date;
}

export interface Frame {
  id: string;
  wording: Pick<Wording, 'language' | 'timeSpan' | 'link'>;
  maxBytes: number;
}

/** One tenant's notifications with one reason. */
interface Group {
  label: string;
  isOfAlerts: boolean;
  entries: string[];
  shown: number;
}

/** The bytes that a text takes at most, once a vendor's protocol has escaped it. */
export function sizeOf(text: string): number {
  return Buffer.byteLength(text) + 4 * (text.match(/[<>&"\\\n@]/g)?.length ?? 0);
}

export function summarySubject(count: number, language: Language): string {
  return WORDS.heading[language].replace('#', String(count));
}

function headOf(members: Member[], { wording }: Frame): string[] {
  const { language } = wording;
  const times = members.map(({ occurredAt }) => occurredAt.getTime());
  const span = wording.timeSpan(new Date(Math.min(...times)), new Date(Math.max(...times)));
  const notable = [
    [WORDS.critical, members.filter(({ severity }) => severity === 'CRITICAL')],
    [WORDS.escalated, members.filter(({ escalatedAfterSeconds }) => escalatedAfterSeconds != null)],
    [WORDS.held, members.filter(({ silenceId }) => silenceId)],
  ] as const;
  return [
    summarySubject(members.length, language),
    WORDS.time[language].replace('#', span),
    ...notable
      .filter(([, { length }]) => length > 0)
      .map(([words, { length }]) => words[language].replace('#', String(length))),
  ];
}

function footOf({ id, wording }: Frame): string[] {
  const link = wording.link({ summary: id });
  return link ? [link] : [];
}

function tenantLine(own: Member[]): string {
  const { tenantId } = own[0] as Member;
  const name = asOneLine(own.findLast((one) => one.tenantName)?.tenantName ?? '', MAX_NAME_LENGTH);
  return `${name && name !== tenantId ? `${name} (${tenantId})` : tenantId}: ${own.length}`;
}

function groupsOf(own: Member[], language: Language): Group[] {
  const labelOf = ({ reason, origin }: Member): string =>
    reason ?? WORDS[origin === 'ALERT' ? 'ALERT' : 'MESSAGE'][language];
  return [...Map.groupBy(own, labelOf)].map(([label, some]) => ({
    label,
    isOfAlerts: some[0]?.origin === 'ALERT',
    entries: some.map((one) => one.recordId ?? `“${asOneLine(one.subject, MAX_SUBJECT_LENGTH)}”`),
    shown: 0,
  }));
}

function groupLine({ label, entries, shown }: Group): string {
  const listed = [...entries.slice(0, shown), ...(shown < entries.length ? ['…'] : [])];
  return `- ${label} ×${entries.length}: ${listed.join(', ')}`;
}

function sizeOfLines(lines: string[]): number {
  return sizeOf(`${lines.join('\n')}\n`);
}

/** Those of the first tenants whose counts fit in one summary. The first tenant's always do. */
export function fittingMembers<One extends Member>(waiting: One[], frame: Frame): One[] {
  const fixed = sizeOfLines([...headOf(waiting, frame), ...footOf(frame)]);
  let room = (frame.maxBytes - fixed) * SHARE_OF_COUNTS;
  const fitting: One[] = [];
  for (const own of Map.groupBy(waiting, ({ tenantId }) => tenantId).values()) {
    room -= sizeOfLines([tenantLine(own), ...groupsOf(own, frame.wording.language).map(groupLine)]);
    if (room < 0 && fitting.length > 0) break;
    fitting.push(...own);
  }
  return fitting;
}

/** Shows one more entry of each group in turn, so that a large group crowds out no other. Gives the room left. */
function showEntries(groups: Group[], room: number): number {
  let open = groups;
  while (open.length > 0) {
    open = open.filter((group) => {
      const size = sizeOf(`${group.entries[group.shown]}, `);
      if (size > room) return false;
      room -= size;
      return ++group.shown < group.entries.length;
    });
  }
  return room;
}

/** Counts by tenant and reason, with as many record ids, or subjects, as fit. */
export function summaryContent(members: Member[], frame: Frame): string {
  const tenants = [...Map.groupBy(members, ({ tenantId }) => tenantId).values()].map((own) => ({
    line: tenantLine(own),
    groups: groupsOf(own, frame.wording.language),
  }));
  const [head, foot] = [headOf(members, frame), footOf(frame)];
  const lines = (): string[] => [
    ...head,
    ...tenants.flatMap(({ line, groups }) => [line, ...groups.map(groupLine)]),
    ...foot,
  ];
  const all = tenants.flatMap(({ groups }) => groups);
  // An alert's count says nothing without its text.
  const room = showEntries(
    all.filter(({ isOfAlerts }) => isOfAlerts),
    frame.maxBytes - sizeOfLines(lines()),
  );
  showEntries(
    all.filter(({ isOfAlerts }) => !isOfAlerts),
    room,
  );
  return lines().join('\n');
}
