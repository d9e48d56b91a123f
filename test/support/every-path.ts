import {
  type GraphQLField,
  type GraphQLNamedType,
  type GraphQLSchema,
  getNamedType,
  isAbstractType,
  isLeafType,
  isObjectType,
} from 'graphql';
import { rulesOf } from '../../server/api/schema/builder.ts';

type Field = GraphQLField<unknown, unknown>;

export interface Path {
  /** `Type.field` of each field at its end. */
  fields: string[];
  selection: string;
  /** Whether its last field is closed to callers that are limited to tenants. */
  isClosed: boolean;
}

export const isClosed = (field: Field) => rulesOf(field).access?.tenants === 'none';

/**
 * Selections that together follow each field that can be reached from a type once, by the shortest
 * way, and read all the values behind it. `call` writes a field with its arguments.
 */
export function everyPath(
  schema: GraphQLSchema,
  start: GraphQLNamedType,
  call: (field: Field) => string,
): Path[] {
  const paths: Path[] = [];
  const followed = new Set<string>();
  const queue = [{ type: start, wrap: (inner: string) => inner }];
  for (const { type, wrap } of queue) {
    for (const member of isAbstractType(type) ? schema.getPossibleTypes(type) : []) {
      queue.push({ type: member, wrap: (inner) => wrap(`... on ${member.name} { ${inner} }`) });
    }
    if (!isObjectType(type)) continue;
    const nameOf = (field: Field) => `${type.name}.${field.name}`;
    const fields = Object.values(type.getFields());
    const isLeaf = (field: Field) => isLeafType(getNamedType(field.type));
    const values = fields.filter((field) => isLeaf(field) && !isClosed(field));
    const selection = wrap(`__typename ${values.map(call).join(' ')}`);
    paths.push({ fields: values.map(nameOf), selection, isClosed: false });
    for (const field of fields.filter((one) => !values.includes(one))) {
      if (followed.has(nameOf(field))) continue;
      followed.add(nameOf(field));
      const into = (inner: string) => wrap(call(field) + (isLeaf(field) ? '' : ` { ${inner} }`));
      if (isClosed(field)) {
        paths.push({ fields: [nameOf(field)], selection: into('__typename'), isClosed: true });
      } else queue.push({ type: getNamedType(field.type), wrap: into });
    }
  }
  return paths;
}
