import { TWENTY_A_MINUTE_MS } from '../bots.ts';
import type { SessionKind } from '../kind.ts';
import { type EmailTarget, emailTarget, serverOf } from './target.ts';

// Room for thousands of record ids, and far below any server's limit.
const SUMMARY_BYTES = 60_000;

export const email: SessionKind = {
  mark: 'EMAIL',
  description:
    'E-mail by SMTP. It needs `from` and `recipients`, and signs in with `username` and `secret`.',
  intervalMs: TWENTY_A_MINUTE_MS,
  sendsSummaries: true,
  maxSummaryBytes: SUMMARY_BYTES,
  targetRule: emailTarget,
  async session(stored, message) {
    const target = stored as EmailTarget;
    // Only a deployment that sends e-mail loads nodemailer.
    const [{ talk }, { compose }] = await Promise.all([
      import('./smtp.ts'),
      import('./compose.ts'),
    ]);
    const mail = message && (await compose(message, target));
    return { ...serverOf(target.url), talk: (connection) => talk(connection, target, mail) };
  },
};
