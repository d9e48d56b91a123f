import { type Form, Text, t } from 'ballast/console';
import type { ReactNode } from 'react';
import type { Channel, Values } from './channel-values.ts';
import type { ChannelKind, ChannelMentionsInput } from './generated/graphql.ts';

const BOTS: Partial<Record<ChannelKind, { sampleId: string; takesPhoneNumbers?: boolean }>> = {
  WECOM: { sampleId: 'zhang.san', takesPhoneNumbers: true },
  DINGTALK: { sampleId: 'manager4220', takesPhoneNumbers: true },
  FEISHU: { sampleId: 'ou_7d8a6e6d…' },
  SLACK: { sampleId: 'U024BE7LH' },
};

export function mentionFields(form: Form<Values>): ReactNode {
  const bot = BOTS[form.values.kind];
  if (!bot) return null;
  return (
    <>
      {form.tags('userIds', t('User ids to mention', '要提醒的用户 ID'), [], {
        placeholder: bot.sampleId,
        description: t('Only critical messages mention people.', '只有紧急消息才会 @ 提醒。'),
      })}
      {bot.takesPhoneNumbers &&
        form.tags('phoneNumbers', t('Phone numbers to mention', '要提醒的手机号'), [])}
      {form.check('everyone', t('Mention the whole group', '提醒群内所有人'))}
    </>
  );
}

export function mentionsInputOf(values: Values): ChannelMentionsInput | undefined {
  const { kind, userIds, phoneNumbers, everyone } = values;
  const bot = BOTS[kind];
  return bot && { userIds, phoneNumbers: bot.takesPhoneNumbers ? phoneNumbers : [], everyone };
}

export function mentionsNote({ mentions }: Channel): ReactNode {
  if (!mentions) return null;
  const count = mentions.userIds.length + mentions.phoneNumbers.length;
  return (
    <Text size="xs" c="dimmed">
      {mentions.everyone
        ? t('Mentions everyone if critical', '紧急时提醒所有人')
        : t(`Mentions ${count} if critical`, `紧急时提醒 ${count} 人`)}
    </Text>
  );
}
