import {
  type DocumentNode,
  type ExecutableDefinitionNode,
  type FieldNode,
  type FragmentDefinitionNode,
  GraphQLError,
  type GraphQLField,
  type GraphQLSchema,
  getArgumentValues,
  getNamedType,
  getNullableType,
  isInterfaceType,
  isListType,
  isObjectType,
  Kind,
  type SelectionNode,
  type SelectionSetNode,
  type VariableValues,
} from 'graphql';
import { LIMITS } from '../../core/limits.ts';
import { rulesOf } from '../schema/builder.ts';
import { isConnection } from '../schema/connections.ts';

const ROOT_FIELD_COST = 1000;
const DEFAULT_LIST_ITEMS = 100;

/** The size of a selection with its fragments spread out. */
export interface Measure {
  depth: number;
  fields: number;
  /** About one for each value that it can return, at the worst. */
  cost: number;
}

const NOTHING: Measure = { depth: 0, fields: 0, cost: 0 };

type Field = GraphQLField<unknown, unknown>;

/** Where a selection stands: on which type, and below a field that has asked for how many rows. */
interface Scope {
  typeName: string | undefined;
  rows: number | undefined;
}

function isPaged(field: Field): boolean {
  return field.args.some(({ name }) => name === 'first');
}

function pageSizeOf({ first }: { first?: number | null }): number {
  return Math.min(first ?? LIMITS.defaultPageSize, LIMITS.pageSize);
}

/** `own`: the rows that this field asks for. `above`: those of the nearest field above it. */
function itemsOf(field: Field, own: number | undefined, above: number | undefined): number {
  // Its `nodes` and `edges` have the rows, and its other fields come once.
  if (isConnection(field.type) && !isListType(getNullableType(field.type))) return 1;
  if (own !== undefined && isPaged(field)) return own;
  const items = rulesOf(field).cost?.items;
  if (items === 'rows') return own ?? above ?? DEFAULT_LIST_ITEMS;
  return items ?? (isListType(getNullableType(field.type)) ? (own ?? DEFAULT_LIST_ITEMS) : 1);
}

/**
 * Measures a document's definitions. Without variables it runs before validation, so it passes over
 * mistakes, and takes all arguments to ask for one row.
 */
export class DocumentMeasurer {
  readonly #schema: GraphQLSchema;
  readonly #variables: VariableValues | undefined;
  readonly #fragments = new Map<string, FragmentDefinitionNode>();
  readonly #measured = new Map<ExecutableDefinitionNode, Map<Scope['rows'], Measure>>();
  /** Whether other variables could give another cost. */
  hasReadArguments = false;

  constructor(schema: GraphQLSchema, document: DocumentNode, variables?: VariableValues) {
    this.#schema = schema;
    this.#variables = variables;
    for (const node of document.definitions) {
      if (node.kind === Kind.FRAGMENT_DEFINITION) this.#fragments.set(node.name.value, node);
    }
  }

  measure(node: ExecutableDefinitionNode, rows?: number): Measure {
    const byRows = this.#measured.get(node) ?? new Map<Scope['rows'], Measure>();
    const known = byRows.get(rows);
    if (known) return known;
    // Ends a cycle of fragments, which validation then refuses.
    this.#measured.set(node, byRows.set(rows, NOTHING));
    const typeName =
      node.kind === Kind.FRAGMENT_DEFINITION
        ? node.typeCondition.name.value
        : this.#schema.getRootType(node.operation)?.name;
    const measure = this.#ofSet(node.selectionSet, { typeName, rows });
    byRows.set(rows, measure);
    return measure;
  }

  #ofSet(set: SelectionSetNode | undefined, scope: Scope): Measure {
    return (set?.selections ?? [])
      .map((selection) => this.#ofSelection(selection, scope))
      .reduce(
        (sum, part) => ({
          depth: Math.max(sum.depth, part.depth),
          fields: sum.fields + part.fields,
          cost: sum.cost + part.cost,
        }),
        NOTHING,
      );
  }

  #ofSelection(node: SelectionNode, scope: Scope): Measure {
    if (node.kind === Kind.FIELD) return this.#ofField(node, scope);
    if (node.kind === Kind.INLINE_FRAGMENT) {
      const typeName = node.typeCondition?.name.value ?? scope.typeName;
      return this.#ofSet(node.selectionSet, { ...scope, typeName });
    }
    const fragment = this.#fragments.get(node.name.value);
    return fragment ? this.measure(fragment, scope.rows) : NOTHING;
  }

  #ofField(node: FieldNode, scope: Scope): Measure {
    const parent = this.#schema.getType(scope.typeName ?? '');
    const hasFields = isObjectType(parent) || isInterfaceType(parent);
    // Introspection's fields are not found here: depth and the number of fields bound them.
    const field =
      hasFields && !parent.name.startsWith('__') ? parent.getFields()[node.name.value] : undefined;
    const rows = field && this.#rowsOf(field, node);
    const inner = this.#ofSet(node.selectionSet, {
      typeName: field && getNamedType(field.type).name,
      rows: rows ?? scope.rows,
    });
    const isRoot =
      parent === this.#schema.getQueryType() || parent === this.#schema.getMutationType();
    const own = field ? (this.#ownCostOf(field, node) ?? (isRoot ? ROOT_FIELD_COST : 1)) : 1;
    const items = field ? itemsOf(field, rows, scope.rows) : 1;
    return {
      depth: inner.depth + 1,
      fields: inner.fields + 1,
      cost: own + Math.max(inner.cost * items, rows ?? 0),
    };
  }

  #ownCostOf(field: Field, node: FieldNode): number | undefined {
    const own = rulesOf(field).cost?.own;
    return typeof own === 'function' ? this.#fromArguments(field, node, own) : own;
  }

  /** Undefined for a field whose rows do not depend on its arguments. */
  #rowsOf(field: Field, node: FieldNode): number | undefined {
    const { cost } = rulesOf(field);
    if (!cost?.rows && !isPaged(field)) return undefined;
    return this.#fromArguments(field, node, (args) => cost?.rows?.(args) ?? pageSizeOf(args));
  }

  #fromArguments(
    field: Field,
    node: FieldNode,
    compute: (args: Record<string, unknown>) => number,
  ): number {
    if (!this.#variables) return 1;
    this.hasReadArguments = true;
    try {
      const args = getArgumentValues(field, node, this.#variables);
      // Bad arguments may give any number, or none. The field will refuse them itself.
      return Math.max(Math.ceil(compute(args)), 1) || 1;
    } catch (error) {
      if (error instanceof GraphQLError) return 1;
      throw error;
    }
  }
}
