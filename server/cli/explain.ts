import type { Command } from 'commander';
import { StartupError } from '../core/errors/startup-error.ts';
import { PLATFORM_TENANT } from '../core/tenants.ts';
import { Remote, type RemoteFlags, remoteCommand } from './remote.ts';

// More than a timeline has, unless it grows as fast as it is read.
const MAX_PAGES = 50;

const TIMELINE = `query Explain($id: String!, $tenant: ID, $after: String) {
  timeline(id: $id, tenantId: $tenant, first: 100, after: $after) {
    nodes {
      at module kind summary detail action actor tenantId traceId
      subject { kind identifier name tenantId } links { kind identifier name tenantId }
    }
    pageInfo { hasNextPage endCursor }
  }
}`;

interface Thing {
  kind: string;
  identifier: string;
  name: string | null;
}

interface Entry {
  at: string;
  module: string;
  kind: string;
  summary: string;
  detail: string | null;
  actor: string | null;
  tenantId: string | null;
  traceId: string | null;
  subject: Thing | null;
  links: Thing[];
}

interface Reply {
  timeline: { nodes: Entry[]; pageInfo: { hasNextPage: boolean; endCursor: string | null } };
}

async function readEntries(remote: Remote, id: string, tenant?: string): Promise<Entry[]> {
  const entries: Entry[] = [];
  let after: string | null = null;
  for (let page = 0; page < MAX_PAGES; page++) {
    const { timeline }: Reply = await remote.graphql<Reply>(TIMELINE, { id, tenant, after });
    entries.push(...timeline.nodes);
    if (!timeline.pageInfo.hasNextPage) return entries;
    after = timeline.pageInfo.endCursor;
  }
  throw new StartupError('This timeline grows faster than it is read: ask for a narrower id.');
}

/** Notes and keys are users' text, which must not steer the terminal. */
function printable(line: string): string {
  return line.replaceAll(/[\p{Cc}\p{Bidi_Control}]/gu, '\uFFFD');
}

function linesOf(entry: Entry): string[] {
  const { at, module, summary, detail, actor, tenantId, traceId, subject, links } = entry;
  const named = ({ kind, identifier, name }: Thing): string => `${kind} ${name ?? identifier}`;
  const facts = [
    subject && named(subject),
    tenantId && `tenant ${tenantId}`,
    actor && `by ${actor}`,
    traceId && `trace ${traceId}`,
    ...links.map((link) => `see ${named(link)}`),
  ].filter(Boolean);
  const more = [...(detail ? detail.split('\n') : []), facts.join(', ')].filter(Boolean);
  return [`${at}  ${module}  ${summary}`, ...more.map((line) => `    ${line}`)];
}

function print(entries: Entry[]): void {
  const tenants = new Set(entries.flatMap(({ tenantId }) => tenantId ?? []));
  tenants.delete(PLATFORM_TENANT);
  const lines = entries.flatMap(linesOf);
  if (tenants.size > 1) {
    const warning = `These entries are of ${tenants.size} tenants, and may be about different things: choose one with --tenant.`;
    lines.unshift(warning, '');
  }
  for (const line of lines) console.log(printable(line));
}

async function explain(
  id: string,
  { json, tenant, ...flags }: RemoteFlags & { json?: boolean; tenant?: string },
): Promise<void> {
  const entries = await readEntries(new Remote(flags), id, tenant);
  if (json) console.log(JSON.stringify(entries, null, 2));
  else print(entries);
  if (entries.length === 0)
    throw new StartupError('Nothing that this token may see has that id. It must be given whole.');
  const unread = entries.filter(({ kind }) => kind === 'UNREAD').map(({ module }) => module);
  if (unread.length > 0)
    throw new StartupError(`The timeline lacks ${unread.join(', ')}: see the server's log.`);
}

export function explainCommand(): Command {
  return remoteCommand('explain', 'tell what happened to the things with an id, across modules')
    .argument(
      '<id>',
      "such as an operation's id, a hold's key, an ICCID, a requestId or an order's id",
    )
    .option('--tenant <id>', "only this tenant's entries")
    .option('--json', 'print the entries as a JSON array')
    .action(explain);
}
