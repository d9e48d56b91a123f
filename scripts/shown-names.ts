// Which names the guides show. Later releases keep those, with their import paths.
import { globSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from './build.ts';

// The first three are generated, and the last links to tests as evidence.
const NO_GUIDES = [
  'docs/api.md',
  'docs/reference.md',
  'docs/event-catalogue.md',
  'docs/guarantees.md',
];
const TEMPLATES = 'server/cli/scaffold/*.ts';
const CODE = /^```ts\n.*?^```|`[^`\n]+`/gms;
const LINK = /\]\(\.\.\/((?:modules|test\/support|test\/package)\/[^)#]+)\)/g;
const IMPORT =
  /^.*\bimport (?:type )?\{([^}]*)\} from '(?:ballast|\.[^']*\/(?:index|public\/\w+)\.ts)/gm;

const read = (path: string): string => readFileSync(join(ROOT, path), 'utf8');

/** A link to a folder, or to its index, shows the whole folder. */
function filesAt(link: string): string {
  if (statSync(join(ROOT, link)).isDirectory()) return `${link}/**/*.ts`;
  return link.endsWith('/index.ts') ? `${dirname(link)}/*.ts` : link;
}

/** Words in the guides' code, and what the generated module and the linked examples import. */
export function shownNames(): Set<string> {
  const guides = globSync(['README.md', 'docs/*.md'], { cwd: ROOT, exclude: NO_GUIDES }).map(read);
  const links = guides.flatMap((page) => Array.from(page.matchAll(LINK), ([, link = '']) => link));
  const examples = globSync([TEMPLATES, ...links.map(filesAt)], { cwd: ROOT })
    .filter((path) => path.endsWith('.ts') && !path.endsWith('.test.ts'))
    .map(read);
  const texts = [
    ...guides.flatMap((page) => page.match(CODE) ?? []),
    ...examples.flatMap((text) => Array.from(text.matchAll(IMPORT), ([, names = '']) => names)),
  ];
  // Not a member, such as the `query` of `transaction.query`, nor a part of a header or a path.
  return new Set(texts.flatMap((text) => text.match(/(?<![\w./-])\w+(?![\w/-])/g) ?? []));
}
