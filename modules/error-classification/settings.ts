import { type ModuleContext, setting } from '../../server/index.ts';

export const settings = {
  maxMessages: setting.integer({
    key: 'error_classification.unmatched.max_messages',
    default: 1000,
    min: 0,
    max: 10_000,
    description: 'How many different messages that no rule matched are kept.',
  }),
  maxMatchedMessages: setting.integer({
    key: 'error_classification.matched.max_messages',
    default: 500,
    min: 0,
    max: 10_000,
    description: 'How many different messages that a rule matched are kept, for previews.',
  }),
};

export type Context = ModuleContext<typeof settings>;
