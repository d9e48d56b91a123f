import { Document, isMap, isScalar, visit } from 'yaml';
import { VARIABLE_NAME } from '../../services/configuration/secret.ts';

export const SCHEMA_FILE = 'ballast.schema.json';

/** The comment that tells editors where the schema is. A file that has one keeps it. */
export function schemaCommentOf(previous: string): string {
  const [kept] = /^# *yaml-language-server:.*/m.exec(previous) ?? [];
  return kept ?? `# yaml-language-server: $schema=${SCHEMA_FILE}`;
}

export function exportText(configuration: object, comment: string): string {
  // Text such as `no` gets quotes, for the tools that still read YAML 1.1.
  const document = new Document(configuration, {
    aliasDuplicateObjects: false,
    compat: 'yaml-1.1',
  });
  visit(document, {
    Map(_, map) {
      const name: unknown = map.items.length === 1 && map.get('env');
      if (typeof name === 'string' && VARIABLE_NAME.test(name)) map.flow = true;
    },
    Scalar(_, scalar) {
      // A plain << would merge, and a block of text may not come back with all its white space.
      if (typeof scalar.value === 'string' && /^<<$|\p{Cc}|\uFEFF/u.test(scalar.value))
        scalar.type = 'QUOTE_DOUBLE';
    },
  });
  if (isMap(document.contents)) {
    for (const { key } of document.contents.items.slice(1)) {
      if (isScalar(key)) key.spaceBefore = true;
    }
  }
  return `${comment}\n\n${document.toString({ lineWidth: 0, doubleQuotedAsJSON: true })}`;
}
