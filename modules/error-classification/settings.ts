import { type ModuleContext, setting } from '../../server/index.ts';

export const settings = {
  maxMessages: setting.integer({
    key: 'error_classification.unmatched.max_messages',
    default: 1000,
    min: 0,
    max: 10_000,
    description: 'How many different messages that no rule matched are kept.',
  }),
};

export type Context = ModuleContext<typeof settings>;
