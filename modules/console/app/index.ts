// `ballast/console`. What a module's pages are made of. The shell provides it at run time, with React.
export {
  /** Mantine's box for a message. */
  Alert,
  /** Mantine's link, for another site. Within the console, use `Link`. */
  Anchor,
  /** Mantine's button. For one that changes something, use `Action`. */
  Button,
  /** Mantine's text in a fixed-width font. */
  Code,
  /** Mantine's wrapper for a button that copies a text. */
  CopyButton,
  /** Mantine's row. */
  Group,
  /** Mantine's bare input, and its `Wrapper` with a label. */
  Input,
  /** Mantine's card. */
  Paper,
  /** Mantine's progress bar. */
  Progress,
  /** Mantine's grid of equal columns. */
  SimpleGrid,
  /** Mantine's column. */
  Stack,
  /** Mantine's paragraph. */
  Text,
  /** Mantine's text field. In a form, use `form.text`. */
  TextInput,
  /** Mantine's heading. */
  Title,
  /** Whether the page is `light` or `dark`. */
  useComputedColorScheme,
} from '@mantine/core';
export {
  /** A value, once it has stopped changing. */
  useDebouncedValue,
  /** An element's width and height. */
  useElementSize,
} from '@mantine/hooks';
export { caller, has, may, seesAll } from './api/caller.ts';
export { dryRun, mutate, query, subscribe } from './api/client.ts';
export { gql, type Operation } from './api/document.ts';
export { Refusal, RequestError } from './api/errors.ts';
export { randomId } from './api/idempotency-keys.ts';
export { callRoute, type RouteOptions } from './api/routes.ts';
export { reloadViews, useReloads } from './api/socket.ts';
export {
  type Changes,
  changes,
  type Load,
  type Page,
  POLLED,
  readAll,
  STILL,
  useLoad,
  useRead,
} from './api/use-load.ts';
export { ComparisonForm } from './files/comparison-form.tsx';
export { ImportForm } from './files/import-form.tsx';
export type { ImportFormProps } from './files/import-kind.ts';
export type { ImportResult } from './files/upload.ts';
export type {
  AuditAction,
  AuditRow,
  ConsolePage,
  FirstStep,
  Found,
  Kind,
  ModuleConsole,
  Tile,
  TileCount,
} from './modules/contribution.ts';
export { Mention, useOptions, viewOf } from './modules/kinds.tsx';
export { countOf } from './modules/tiles.ts';
export { TimelineLink, timelineFact } from './timeline/link.tsx';
export { Action, QuickAction } from './ui/action.tsx';
export { actorLabel } from './ui/actors.ts';
export { change, filterBy, go, oneOf, type Params, useParams } from './ui/address.ts';
export { type Amount, AmountFields, amountOf, timeUnits, type Unit } from './ui/amounts.tsx';
export type { Catalog } from './ui/catalog.ts';
export { Chart } from './ui/chart.tsx';
export { atItsField } from './ui/conflicts.ts';
export { CopyField } from './ui/copy-field.tsx';
export { ask, type Question } from './ui/dialog.tsx';
export { AddAction, changedOf, DeleteAction, EditAction } from './ui/editing.tsx';
export { explain, explainError } from './ui/explain.ts';
export { ExportButton } from './ui/export-button.tsx';
export type { FieldOptions } from './ui/field-rules.ts';
export type { Choices } from './ui/fields.tsx';
export {
  ChoiceFilter,
  enabledOf,
  Filters,
  OnOffFilter,
  TextFilter,
  TimeFilters,
} from './ui/filters.tsx';
export { FieldRow, type Form, REQUIRED, TYPING_PAUSE_MS, useForm } from './ui/form.tsx';
export { locale, t } from './ui/language.ts';
export { Detail, Heading, PageTabs } from './ui/layout.tsx';
export { Link, linkTo } from './ui/link.tsx';
export { Empty, Loaded, Loading, Problem } from './ui/loaded.tsx';
export { tell } from './ui/notice.tsx';
export { type Outcome, outcome } from './ui/outcome.ts';
export { type Column, Facts, List, PageOfRows, Rows } from './ui/rows.tsx';
export { bytes, duration } from './ui/units.ts';
export {
  countTagOf,
  figure,
  instantOf,
  type Labels,
  labelOf,
  localTimeOf,
  minutesAgo,
  money,
  type Option,
  onOrOff,
  optionsOf,
  plainOptions,
  Tag,
  type Tone,
  tagOf,
  timeOf,
  timeText,
  zoneAt,
} from './ui/values.tsx';
