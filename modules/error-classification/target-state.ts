// ALREADY_IN_TARGET_STATE turns a failure into a success. A wrong one makes a failed switch look
// done, so some messages are kept from it whatever the rules say.
import { ValidationError } from '../../server/index.ts';
import { fold } from './folding.ts';
import type { Matcher } from './matchers.ts';
import type { RuleTerms } from './rule-terms.ts';

const EXISTS = ['已存在', '已经存在', 'already exist'].map(fold);

function already(...verbs: string[]): string[] {
  return verbs.flatMap((verb) => [`已${verb}`, `已经${verb}`]);
}

/** The words for a state, which mean "done" only for the operation that leads to it. */
const STATES = [
  {
    operation: 'START_CARD',
    phrases: [
      ...already('激活', '复机', '开机'),
      'already active',
      'already activated',
      'already resumed',
    ].map(fold),
    problem: 'must be START_CARD alone: for any other operation, "already active" is a failure',
  },
  {
    operation: 'STOP_CARD',
    phrases: [
      ...already('停机', '停用', '暂停'),
      'already stopped',
      'already suspended',
      'already deactivated',
      'already inactive',
    ].map(fold),
    problem: 'must be STOP_CARD alone: for any other operation, "already stopped" is a failure',
  },
];

export function isSwitch(operation: string): boolean {
  return STATES.some((state) => state.operation === operation);
}

/** Whether a folded message can mean that the operation had nothing left to do. */
export function mayMeanDone(message: string, operation: string): boolean {
  const others = STATES.filter((state) => state.operation !== operation);
  const barred = [...EXISTS, ...others.flatMap(({ phrases }) => phrases)];
  return !barred.some((phrase) => message.includes(phrase));
}

/** Refuses a rule that names no one direction, or plainly asks for what `mayMeanDone` denies. */
export function assertSafe(rule: RuleTerms, matches: Matcher): void {
  if (rule.category !== 'ALREADY_IN_TARGET_STATE') return;
  const isAbout = (phrase: string): boolean =>
    fold(rule.keyword).includes(phrase) || matches(phrase, '');
  if (EXISTS.some(isAbout)) {
    throw ValidationError.at(
      'category',
      'must not be ALREADY_IN_TARGET_STATE for 已存在 ("already exists"), which says nothing of ' +
        "the card's state: choose another category, or a narrower keyword",
    );
  }
  const { operations } = rule;
  const [state, opposite] = STATES.filter(({ phrases }) => phrases.some(isAbout));
  if (opposite && operations.length === 1) {
    throw ValidationError.at(
      'keyword',
      'must not match both "already stopped" and "already active": make one rule for each',
    );
  }
  if (state && operations.join() !== state.operation) {
    throw ValidationError.at('operations', state.problem);
  }
  if (operations.length === 0 || STATES.every(({ operation }) => operations.includes(operation))) {
    throw ValidationError.at(
      'operations',
      'must name one direction, such as STOP_CARD or START_CARD but not both: ' +
        'what is done for a stop is a failure for a resume',
    );
  }
}
