import type { ForwarderNotice, ForwarderStatus } from '../../server/public/work.ts';

function duration(seconds: number): string {
  if (seconds < 120) return `${Math.round(seconds)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

/** What is wrong with an endpoint, and what to do. Its alert's key is `webhooks.<notice>.<name>`. */
export function troubleOf(
  notice: ForwarderNotice,
  { name, problem, failureCount, lagSeconds, missedUntil }: ForwarderStatus,
  keepSeconds: number,
): string {
  const endpoint = `The webhook endpoint ${name}`;
  const kept = `Its events are kept until they are ${duration(keepSeconds)} old`;
  const texts: Record<ForwarderNotice, string> = {
    failing: `${endpoint} has failed ${failureCount} times in a row, and later events wait. ${problem} ${kept}: mend the receiver, or skip the event.`,
    paused: `${endpoint} is paused. ${problem} ${kept}: resume the endpoint, or delete it.`,
    behind: `${endpoint} is ${duration(lagSeconds)} behind. ${kept}, and are then lost to it: mend or resume the endpoint, or raise webhooks.events.keep_seconds.`,
    missed: `${endpoint} has lost events: those up to ${missedUntil?.toISOString()} were deleted before it had taken them. Bring the receiver's data up to date, and then call webhookEndpointAcknowledgeLoss.`,
  };
  return texts[notice];
}
