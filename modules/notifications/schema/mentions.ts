import type { ObjectRef, SchemaKit, Types } from '../../../server/index.ts';
import type { InputObjectRef } from '../../../server/public/graphql.ts';
import type { Mentions } from '../kinds/kind.ts';
import type { MentionsInput } from '../mentions.ts';
import type { Notifications } from '../service.ts';

const USER_IDS = "Up to 20 of the vendor's own ids of people. For SLACK, also of user groups.";
const PHONE_NUMBERS = 'Up to 20 phone numbers, for WECOM and DINGTALK.';
const EVERYONE = 'Whether it mentions the whole group.';

export function addMentionTypes({ builder }: SchemaKit<Notifications>): {
  MentionsType: ObjectRef<Types, Mentions>;
  MentionsInputType: InputObjectRef<Types, MentionsInput>;
} {
  const MentionsType = builder.objectRef<Mentions>('ChannelMentions').implement({
    description: 'The people whom a channel mentions in a CRITICAL message.',
    fields: (t) => ({
      userIds: t.exposeIDList('userIds', { description: USER_IDS }),
      phoneNumbers: t.exposeStringList('phoneNumbers', { description: PHONE_NUMBERS }),
      everyone: t.exposeBoolean('everyone', { description: EVERYONE }),
    }),
  });
  const MentionsInputType = builder.inputRef<MentionsInput>('ChannelMentionsInput').implement({
    description: 'The people to mention in a CRITICAL message. It replaces the stored ones whole.',
    fields: (t) => ({
      userIds: t.idList({ required: false, description: USER_IDS }),
      phoneNumbers: t.stringList({ required: false, description: PHONE_NUMBERS }),
      everyone: t.boolean({ required: false, description: EVERYONE }),
    }),
  });
  return { MentionsType, MentionsInputType };
}
