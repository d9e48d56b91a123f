import {
  type DocumentNode,
  type ExecutableDefinitionNode,
  type FieldNode,
  type FragmentDefinitionNode,
  type GraphQLField,
  type GraphQLSchema,
  getNamedType,
  getNullableType,
  isInterfaceType,
  isListType,
  isObjectType,
  Kind,
  type SelectionNode,
  type SelectionSetNode,
} from 'graphql';
import { LIMITS } from '../host/limits.ts';
import { rulesOf } from '../schema/builder.ts';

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

function itemsOf(field: GraphQLField<unknown, unknown>, node: FieldNode): number {
  if (field.args.some(({ name }) => name === 'first')) {
    const first = node.arguments?.find(({ name }) => name.value === 'first')?.value;
    if (!first) return LIMITS.defaultPageSize;
    // A variable is charged as a full page, so that a document is measured only once.
    const size = first.kind === Kind.INT ? Number(first.value) : LIMITS.pageSize;
    return Math.min(Math.max(size, 1), LIMITS.pageSize);
  }
  return (
    rulesOf(field).cost?.items ?? (isListType(getNullableType(field.type)) ? DEFAULT_LIST_ITEMS : 1)
  );
}

/** Measures a document's definitions. It runs before validation, so it passes over mistakes. */
export class DocumentMeasurer {
  readonly #schema: GraphQLSchema;
  readonly #fragments = new Map<string, FragmentDefinitionNode>();
  readonly #measured = new Map<ExecutableDefinitionNode, Measure>();

  constructor(schema: GraphQLSchema, document: DocumentNode) {
    this.#schema = schema;
    for (const node of document.definitions) {
      if (node.kind === Kind.FRAGMENT_DEFINITION) this.#fragments.set(node.name.value, node);
    }
  }

  measure(node: ExecutableDefinitionNode): Measure {
    const known = this.#measured.get(node);
    if (known) return known;
    // Ends a cycle of fragments, which validation then refuses.
    this.#measured.set(node, NOTHING);
    const typeName =
      node.kind === Kind.FRAGMENT_DEFINITION
        ? node.typeCondition.name.value
        : this.#schema.getRootType(node.operation)?.name;
    const measure = this.#ofSet(node.selectionSet, typeName);
    this.#measured.set(node, measure);
    return measure;
  }

  #ofSet(set: SelectionSetNode | undefined, typeName: string | undefined): Measure {
    return (set?.selections ?? [])
      .map((selection) => this.#ofSelection(selection, typeName))
      .reduce(
        (sum, part) => ({
          depth: Math.max(sum.depth, part.depth),
          fields: sum.fields + part.fields,
          cost: sum.cost + part.cost,
        }),
        NOTHING,
      );
  }

  #ofSelection(node: SelectionNode, typeName: string | undefined): Measure {
    if (node.kind === Kind.FIELD) return this.#ofField(node, typeName);
    if (node.kind === Kind.INLINE_FRAGMENT) {
      return this.#ofSet(node.selectionSet, node.typeCondition?.name.value ?? typeName);
    }
    const fragment = this.#fragments.get(node.name.value);
    return fragment ? this.measure(fragment) : NOTHING;
  }

  #ofField(node: FieldNode, typeName: string | undefined): Measure {
    const parent = this.#schema.getType(typeName ?? '');
    const hasFields = isObjectType(parent) || isInterfaceType(parent);
    // Introspection's fields are not found here: depth and the number of fields bound them.
    const field =
      hasFields && !parent.name.startsWith('__') ? parent.getFields()[node.name.value] : undefined;
    const inner = this.#ofSet(node.selectionSet, field && getNamedType(field.type).name);
    const rules = field && rulesOf(field);
    const isRoot =
      parent === this.#schema.getQueryType() || parent === this.#schema.getMutationType();
    const own = rules?.cost?.own ?? (field && isRoot ? ROOT_FIELD_COST : 1);
    return {
      depth: inner.depth + 1,
      fields: inner.fields + 1,
      cost: own + inner.cost * (field ? itemsOf(field, node) : 1),
    };
  }
}
