import {
  type GraphQLField,
  type GraphQLInputType,
  type GraphQLNamedType,
  type GraphQLSchema,
  getNamedType,
  isAbstractType,
  isEnumType,
  isInputObjectType,
  isLeafType,
  isListType,
  isNonNullType,
  isObjectType,
  isRequiredArgument,
  isRequiredInputField,
} from 'graphql';

export type RootField = GraphQLField<unknown, unknown>;

interface Sample {
  /** The value of every ID. */
  id: string;
  /** The value of every String. */
  text: string;
  /** Whether to fill in optional IDs, and the filters that hold them. */
  optionalIds: boolean;
  /** Whether the arguments that get no value are variables too. */
  declaresAll?: boolean;
}

function valuesOf(parts: readonly { name: string; type: GraphQLInputType }[], sample: Sample) {
  const wanted = parts.filter((part) => {
    const named = getNamedType(part.type);
    const isRequired = isRequiredArgument(part as never) || isRequiredInputField(part as never);
    return isRequired || (sample.optionalIds && (named.name === 'ID' || isInputObjectType(named)));
  });
  return Object.fromEntries(wanted.map(({ name, type }) => [name, valueOf(name, type, sample)]));
}

export function valueOf(name: string, type: GraphQLInputType, sample: Sample): unknown {
  if (isNonNullType(type)) return valueOf(name, type.ofType, sample);
  if (isListType(type)) return [valueOf(name, type.ofType, sample)];
  if (isInputObjectType(type)) return valuesOf(Object.values(type.getFields()), sample);
  if (isEnumType(type)) return type.getValues()[0]!.name;
  const day = ['to', 'checkOut'].includes(name) ? '2031-05-02' : '2031-05-01';
  const scalars = {
    ID: sample.id,
    Int: 1,
    Float: 1,
    Boolean: true,
    Date: day,
    DateTime: `${day}T00:00:00Z`,
  };
  return scalars[type.name as keyof typeof scalars] ?? sample.text;
}

/** A type within itself shows nothing new, and would take a document past its limits. */
function selectionOf(
  schema: GraphQLSchema,
  type: GraphQLNamedType,
  depth: number,
  outer?: GraphQLNamedType,
): string {
  if (isLeafType(type)) return '';
  if (type === outer) return '{ __typename }';
  if (isAbstractType(type)) {
    const members = schema
      .getPossibleTypes(type)
      .map((member) => `... on ${member.name} ${selectionOf(schema, member, depth)}`);
    return `{ ${members.join(' ')} }`;
  }
  const fields = Object.values(isObjectType(type) ? type.getFields() : {})
    .filter(
      (field) =>
        !field.args.some(isRequiredArgument) && (depth > 0 || isLeafType(getNamedType(field.type))),
    )
    .map(
      (field) =>
        `${type.name}_${field.name}: ${field.name} ${selectionOf(schema, getNamedType(field.type), depth - 1, type)}`,
    );
  return `{ __typename ${fields.join(' ')} }`;
}

export function rootFields(schema: GraphQLSchema) {
  return (['mutation', 'query', 'subscription'] as const).flatMap((operation) =>
    Object.values(schema.getRootType(operation as never)?.getFields() ?? {}).map((field) => ({
      operation,
      field,
    })),
  );
}

/** A request for a root field, with made-up arguments and all that it can select. */
export function requestFor(
  schema: GraphQLSchema,
  operation: string,
  field: RootField,
  sample: Sample,
) {
  const variables = valuesOf(field.args, sample);
  const used = field.args.filter(({ name }) => sample.declaresAll || name in variables);
  const list = (format: (arg: (typeof used)[number]) => string) =>
    used.length ? `(${used.map(format).join(', ')})` : '';
  const query = `${operation} ${list(({ name, type }) => `$${name}: ${String(type)}`)} {
    ${field.name}${list(({ name }) => `${name}: $${name}`)} ${selectionOf(schema, getNamedType(field.type), 2)}
  }`;
  return { query, variables };
}
