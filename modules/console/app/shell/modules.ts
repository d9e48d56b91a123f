// Loads what each module brings, when somebody has signed in.
import administration from '../administration/index.tsx';
import type { Caller } from '../api/caller.ts';
import { installation } from '../api/installation.ts';
import type { ModuleConsole } from '../modules/contribution.ts';
import { type LoadedModule, registry } from '../modules/registry.ts';
import { t } from '../ui/language.ts';

const USUAL_ORDER = 100;

export interface Entry {
  name: string;
  describe: () => Omit<LoadedModule, 'name'>;
}

function broken(name: string, error: unknown): Pick<LoadedModule, 'problem'> {
  return {
    problem: t(
      `The pages of ${name} could not be loaded: ${String(error)}`,
      `无法加载 ${name} 的页面：${String(error)}`,
    ),
  };
}

function unbuilt(name: string): Pick<LoadedModule, 'problem'> {
  return {
    problem: t(
      `The pages of ${name} are not built. The server's log says how to build them.`,
      `${name} 的页面尚未构建，构建方法见服务器日志。`,
    ),
  };
}

interface Script {
  default: () => ModuleConsole;
  isRelevant?: (caller: Caller) => Promise<boolean>;
}

async function load(
  { name, script, styles }: (typeof installation.modules)[number],
  caller: Caller,
): Promise<Entry> {
  if (!script) return { name, describe: () => unbuilt(name) };
  for (const href of styles) {
    if (document.querySelector(`link[href="${CSS.escape(href)}"]`)) continue;
    document.head.append(
      Object.assign(document.createElement('link'), { rel: 'stylesheet', href }),
    );
  }
  try {
    const url = new URL(script, location.href).href;
    const entry = (await import(/* @vite-ignore */ url)) as Script;
    // If that cannot be found out, the pages show.
    const isRelevant = (await entry.isRelevant?.(caller).catch(() => true)) ?? true;
    return {
      name,
      describe: isRelevant ? entry.default : () => ({ messages: entry.default().messages }),
    };
  } catch (error) {
    return { name, describe: () => broken(name, error) };
  }
}

export async function loadEntries(caller: Caller): Promise<Entry[]> {
  const open = installation.modules.filter(({ name }) => caller.modules.includes(name));
  return [
    { name: 'platform', describe: administration },
    ...(await Promise.all(open.map((one) => load(one, caller)))),
  ];
}

/** One module's mistake takes no other's pages away. */
export function register(entries: Entry[]): void {
  const modules = entries.map(({ name, describe }): LoadedModule => {
    try {
      return { ...describe(), name };
    } catch (error) {
      return { ...broken(name, error), name };
    }
  });
  registry.set(modules.sort((a, b) => (a.order ?? USUAL_ORDER) - (b.order ?? USUAL_ORDER)));
}
