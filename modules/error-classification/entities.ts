import { column, defineEntity, type InferEntity, p } from '../../server/index.ts';
import type { ErrorCategory, MatchKind } from './choices.ts';

export const Rule = defineEntity({
  name: 'ClassificationRule',
  tableName: 'error_classification_rule',
  properties: {
    /** A serial, so that it also tells which of two rules is older. */
    id: p.bigint('string').primary(),
    keyword: p.text(),
    matchKind: p.text().$type<MatchKind>(),
    category: p.text().$type<ErrorCategory>(),
    /** Empty: all. */
    operations: p.json<string[]>(),
    carrierId: column.identifier().nullable(),
    priority: p.integer(),
    enabled: p.boolean(),
    /** What the upgrade did to it, until an alert has told of that. */
    upgradeChange: p.text().$type<'MENDED' | 'SWITCHED_OFF'>().nullable(),
    createdAt: column.createdAt(),
  },
});
export type Rule = InferEntity<typeof Rule>;

export const UnmatchedMessage = defineEntity({
  name: 'UnmatchedMessage',
  tableName: 'error_classification_unmatched',
  properties: {
    /** A hash of what the messages of this group share. */
    id: column.identifier().primary(),
    message: p.text(),
    code: p.text().nullable(),
    operation: column.identifier(),
    carrierId: column.identifier().nullable(),
    httpStatus: p.integer().nullable(),
    fallback: p.text().$type<ErrorCategory>().nullable(),
    /** A sample of what rules match, for previews only. These have room of their own. */
    hadRule: p.boolean().default(false),
    count: p.integer(),
    /** Its claim to stay: see `Tally`. */
    weight: p.integer(),
    firstSeenAt: column.timestamp(),
    lastSeenAt: column.timestamp(),
  },
});
export type UnmatchedMessage = InferEntity<typeof UnmatchedMessage>;
