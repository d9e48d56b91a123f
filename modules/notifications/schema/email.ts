import type { ObjectRef, SchemaKit, Types } from '../../../server/index.ts';
import type { Target } from '../kinds/kind.ts';
import type { Notifications } from '../service.ts';

export const EMAIL_INPUTS = {
  username: 'For EMAIL: the name to sign in with. Like the password, it is never shown.',
  from: "For EMAIL: the sender's address, alone or as `Name <address>`.",
  recipients: 'For EMAIL: 1 to 50 addresses, which all get one message.',
};

export function addEmailType({ builder }: SchemaKit<Notifications>): ObjectRef<Types, Target> {
  return builder.objectRef<Target>('ChannelEmail').implement({
    description: 'The addresses of an EMAIL channel.',
    fields: (t) => ({
      from: t.string({ description: 'The sender.', resolve: ({ from }) => from ?? '' }),
      recipients: t.stringList({
        description: 'Who gets its messages.',
        resolve: ({ recipients }) => recipients ?? [],
      }),
    }),
  });
}
