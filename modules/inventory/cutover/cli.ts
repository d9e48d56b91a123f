import { type Command, StartupError } from '../../../server/index.ts';
import { Remote, type RemoteFlags, remoteCommand } from '../../../server/public/cli.ts';

const FIELDS = 'hotelId state openingRooms operations holds';

interface Shown {
  hotelId: string;
  state: string;
  openingRooms: number;
  operations: number;
  holds: number;
}

interface StatusPage {
  cutovers: { nodes: Shown[]; pageInfo: { hasNextPage: boolean; endCursor: string | null } };
}

function show({ hotelId, state, openingRooms, operations, holds }: Shown): void {
  const loaded = `opening room-nights: ${openingRooms}, operations: ${operations}, holds: ${holds}`;
  console.log(`${hotelId}: ${state} (${loaded})`);
}

function stepCommand(name: string, mutation: string, description: string): Command {
  return remoteCommand(name, description)
    .argument('<hotel...>', 'the ids of the hotels')
    .action(async (hotelIds: string[], flags: RemoteFlags) => {
      const { result } = await new Remote(flags).graphql<{
        result: { cutovers: Shown[] } | { message: string };
      }>(
        `mutation ($input: CutoverInput!) { result: ${mutation}(input: $input) {
          ... on CutoverChange { cutovers { ${FIELDS} } } ... on UserError { message } } }`,
        { input: { hotelIds } },
      );
      if ('message' in result) throw new StartupError(result.message);
      result.cutovers.forEach(show);
    });
}

export const beginCommand = (): Command =>
  stepCommand('begin', 'cutoverBegin', 'hold back the operations of hotels, so as to load them');

export const completeCommand = (): Command =>
  stepCommand('complete', 'cutoverComplete', 'declare the load complete, and let operations in');

export const restartCommand = (): Command =>
  stepCommand('restart', 'cutoverRestart', 'remove what was loaded, so as to load it afresh');

export const cancelCommand = (): Command =>
  stepCommand('cancel', 'cutoverCancel', 'call it off, once callers are back on the old system');

export function statusCommand(): Command {
  return remoteCommand('status', 'list the cut-overs, and what each has loaded').action(
    async (flags: RemoteFlags) => {
      const cutovers = new Remote(flags).paginate(
        `query ($after: String) { cutovers(first: 100, after: $after) {
          nodes { ${FIELDS} } pageInfo { hasNextPage endCursor } } }`,
        (data: StatusPage) => data.cutovers,
      );
      let isEmpty = true;
      for await (const cutover of cutovers) {
        show(cutover);
        isEmpty = false;
      }
      if (isEmpty) console.log('No cut-over has begun.');
    },
  );
}
