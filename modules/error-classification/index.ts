import { migrations } from '../../migrations/error-classification/index.ts';
import { defineModule } from '../../server/index.ts';
import { rulesSection } from './configuration.ts';
import { Rule, UnmatchedMessage } from './entities.ts';
import { expose } from './exposed.ts';
import { addRuleSchema } from './schema/rules.ts';
import { addClassificationTypes } from './schema/types.ts';
import { addUnmatchedSchema } from './schema/unmatched.ts';
import { ErrorClassification } from './service.ts';
import { settings } from './settings.ts';

export { ERROR_CATEGORIES, type ErrorCategory, MATCH_KINDS, type MatchKind } from './choices.ts';
export type { ErrorClassification } from './exposed.ts';
export { categoryOfStatus, httpStatusRule, isDoubtfulRefusal } from './http-status.ts';
export { maskCode, maskMessage } from './masking.ts';
export { listedOperation } from './operation-names.ts';

/** The module that sorts carriers' error messages into categories, by rules. */
export const errorClassification = defineModule({
  name: 'error-classification',
  pages: import.meta.resolve('#console/error-classification'),
  entities: [Rule, UnmatchedMessage],
  migrations,
  settings,
  create: (context) => new ErrorClassification(context),
  expose,
  schema(kit) {
    const types = addClassificationTypes(kit);
    addRuleSchema(kit, types);
    addUnmatchedSchema(kit, types);
    return { ErrorCategory: types.ErrorCategory, MatchKind: types.MatchKind };
  },
  configuration: ({ rules }) => [rulesSection(rules)],
  work: (service) => service.alertOfUpgrade(),
  start: (service) => service.start(),
  stop: (service) => service.stop(),
});
