import type { Transaction } from '../../../server/index.ts';
import type { Message } from '../kinds/kind.ts';
import type { Context } from '../settings.ts';

export const MISSED_ALERT = 'notifications.recipients-refused.';

/**
 * Tells of recipients who were refused while others took a message. The channel still works, so it
 * may carry this alert itself.
 */
export async function alertMissed(
  context: Context,
  transaction: Transaction,
  { channel, origin, content }: Message & { channel: string },
  missed: string[],
): Promise<void> {
  // They miss this alert too, which must not raise the next.
  if (origin === 'ALERT' && content.includes(MISSED_ALERT)) return;
  await context.alert(
    MISSED_ALERT + channel,
    `The channel ${channel} did not reach ${missed.join(', ')}, as its server refused them. The ` +
      'others got the message, so it is not sent again. Check these addresses.',
    transaction,
  );
}
