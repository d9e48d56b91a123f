import type { Migration } from '../../server/index.ts';
import { rulesAndUnmatchedMessages } from './0001-rules-and-unmatched-messages.ts';
import { firstRules } from './0002-first-rules.ts';
import { directionsAndStatuses } from './0003-directions-and-statuses.ts';
import { quotaRule } from './0004-quota-rule.ts';

export const migrations: Migration[] = [
  rulesAndUnmatchedMessages,
  firstRules,
  directionsAndStatuses,
  quotaRule,
];
