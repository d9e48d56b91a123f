// The package's main entry, `ballast`: what nearly every module uses. public/ has the others.
// With these a module needs no dependency of its own, and cannot come by a second copy of one.
export {
  /** Declares an entity: a table, and the type of its rows. */
  defineEntity,
  /** The type of a row of an entity. */
  type InferEntity,
  /** The property types for `defineEntity`. `column` has those that Ballast's conventions ask for. */
  p,
} from '@mikro-orm/core';
/** A GraphQL object type, as `builder.objectRef` returns it and `refs` passes it on. */
export type { ObjectRef } from '@pothos/core';
/** A subcommand of `ballast`, for a module's `commands`. */
export { Command } from 'commander';
/** The JSON logger that a module gets as `context.log`. */
export type { Logger } from 'pino';
/** The validation library, for `parse` and `check`. */
export { z } from 'zod';
export type { RequestContext } from './api/request-context.ts';
export type { Types } from './api/schema/builder.ts';
export type { Route } from './api/transport/route.ts';
export { comparisonCommand } from './cli/comparison-command.ts';
export { exportCommand, importCommand } from './cli/file-commands.ts';
export { type Config, readConfig } from './config/config.ts';
export { type Caller, type Role, requireRole, visibleTenants } from './core/caller.ts';
export type { Rule, RuleChain } from './core/chains.ts';
export type { Cipher } from './core/cipher.ts';
export { type ErrorCode, Fault, NotAppliedFault } from './core/errors/fault.ts';
export { StartupError } from './core/errors/startup-error.ts';
export {
  ConflictError,
  NotFoundError,
  UserError,
  ValidationError,
} from './core/errors/user-errors.ts';
export {
  asOneLine,
  calendarDate,
  check,
  isTimeZone,
  nonBlankLine,
  normalize,
  oneLine,
  parse,
  spellingsOf,
  storableText,
  timeZone,
  trimmedLine,
  wholeNumber,
} from './core/input-rules.ts';
export { pick } from './core/pick.ts';
export { type Strategy, StrategyRegistry } from './core/strategies.ts';
export { PLATFORM_TENANT, tenantId, tenantList } from './core/tenants.ts';
export { WEEKDAYS, type Weekday } from './core/weekdays.ts';
export { column } from './database/columns.ts';
export { GroupCommit } from './database/group-commit.ts';
export { isUuid, timeOrderedId } from './database/ids.ts';
export type { MigrationContext } from './database/migrations/context.ts';
export type { Migration } from './database/migrator.ts';
export { query, together } from './database/query.ts';
export { scan } from './database/scan.ts';
export { sharedLoad } from './database/shared-load.ts';
export type { EntityManager } from './database/store.ts';
export type { Transaction } from './database/transaction.ts';
export {
  type Comparer,
  type Comparison,
  type ComparisonKind,
  type ComparisonResult,
  comparisonRoute,
} from './files/comparison-route.ts';
export { choiceOf, readTime, readWholeNumber } from './files/csv/cells.ts';
export { keyword } from './files/csv/column-names.ts';
export { type DateOrder, readDate } from './files/csv/dates.ts';
export { cellError, FileError } from './files/csv/file-error.ts';
export { readId, readIdAsWritten } from './files/csv/ids.ts';
export type { Row } from './files/csv/rows.ts';
export { type ExportKind, exportRoute } from './files/export-route.ts';
export { KnownIds } from './files/ids/known-ids.ts';
export { type IdColumn, type IdRules, resolveIds, type ScopedId } from './files/ids/resolve.ts';
export { idKey, looseIdKey, quotedId, similarIdKey, tidyId } from './files/ids/spelling.ts';
export type { Importer, ImportResult } from './files/import.ts';
export { type ImportKind, importRoute, importText } from './files/import-route.ts';
export type { ImportRun } from './files/import-run.ts';
export { optionOf, switchOption, timeRangeOptions } from './files/options.ts';
export { type MountedServer, type MountOptions, mountServer } from './host/mounted-server.ts';
export { defineConfig, type Project, type ProjectConfig } from './host/project.ts';
export { type RunningServer, startServer } from './host/server.ts';
export type { DoctorContext, Finding } from './platform/finding.ts';
export {
  defineModule,
  type Module,
  type ModuleContext,
  type ModuleVariable,
  type SchemaKit,
} from './platform/module.ts';
export type {
  TimelineEntry,
  TimelinePart,
  TimelineReading,
  TimelineReference,
  TimelineSource,
  TimelineThing,
} from './platform/timeline/source.ts';
export { type AuditedChange, audit, auditAll } from './services/audit/audit.ts';
export { ConfigSecret, configSecret } from './services/configuration/secret.ts';
export {
  type ConfigContext,
  type ConfigPlan,
  type ConfigSection,
  configSection,
  type StoredItem,
} from './services/configuration/section.ts';
export type { Topic } from './services/events/events.ts';
export { type PublicTopic, publicTopic } from './services/events/public-topic.ts';
export { Deferral } from './services/jobs/deferral.ts';
export { defineJob, jobName } from './services/jobs/job.ts';
export { OutsideCallsPaused } from './services/outside-calls/paused.ts';
export { type SettingValues, setting } from './services/settings/declaration.ts';
