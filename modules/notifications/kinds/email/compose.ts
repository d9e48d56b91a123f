import MailComposer from 'nodemailer/lib/mail-composer';
import { encodeWord } from 'nodemailer/lib/mime-funcs';
import { asOneLine } from '../../../../server/index.ts';
import type { Message } from '../kind.ts';
import { type EmailTarget, senderOf } from './target.ts';

const MAX_NAME_LENGTH = 60;
const MAX_SUBJECT_LENGTH = 200;
const ENCODED_WORD_LENGTH = 52;

function subjectOf({ origin, severity, tenantName, subject, content }: Message): string {
  const mark = severity === 'CRITICAL' ? '[CRITICAL] ' : '';
  const tenant = tenantName ? `${asOneLine(tenantName, MAX_NAME_LENGTH)}: ` : '';
  // A failure's subject says only what was being processed, and an alert's not who speaks.
  const needsHeading = origin === 'FAILURE' || origin === 'ALERT';
  const heading = needsHeading ? `${content.split('\n', 1)[0]} - ` : '';
  return asOneLine(mark + heading + tenant + subject, MAX_SUBJECT_LENGTH);
}

/** nodemailer passes on what looks like an encoded word, and the reader's program would decode it. */
function literal(text: string): string {
  return text.includes('=?') ? encodeWord(text, 'B', ENCODED_WORD_LENGTH) : text;
}

/** The whole e-mail, as plain text. */
export function compose(message: Message, { from, recipients }: EmailTarget): Promise<Buffer> {
  const sender = senderOf(from);
  return new MailComposer({
    from: sender,
    to: recipients.map((address) => ({ name: '', address })),
    subject: literal(subjectOf(message)),
    text: message.content,
    messageId: `<${message.id}@${sender.address.split('@')[1]}>`,
    // No out-of-office reply: RFC 3834, and Exchange's own header.
    headers: { 'Auto-Submitted': 'auto-generated', 'X-Auto-Response-Suppress': 'OOF, AutoReply' },
  })
    .compile()
    .build();
}
