import { assertValidSchema, GraphQLSchema } from 'graphql';
import { messageOf } from '../../core/errors/inspect.ts';
import { StartupError } from '../../core/errors/startup-error.ts';
import { type Builder, createBuilder } from './builder.ts';
import { traceRootFields } from './field-spans.ts';
import { guardFields } from './guards.ts';
import { assertLoadersAreOn, withLoaderCaches } from './loader-caches.ts';
import { Owners } from './owners.ts';
import { addPlatformTypes, type Platform } from './platform.ts';
import { checkPothosOptions, type PothosOptions, watchOptions } from './pothos-plugins.ts';
import { acceptResolvedRoots } from './resolved-root.ts';

export interface SchemaPart {
  owner: string;
  add(builder: Builder, platform: Platform): void;
}

/** A type without fields is not valid, and would fail every request. */
function withoutEmptySubscription(schema: GraphQLSchema): GraphQLSchema {
  const config = schema.toConfig();
  if (Object.keys(config.subscription?.getFields() ?? {}).length > 0) return schema;
  const types = config.types.filter((type) => type !== config.subscription);
  return new GraphQLSchema({ ...config, types, subscription: undefined });
}

function build(parts: SchemaPart[], options: PothosOptions, plugins: string[]): GraphQLSchema {
  const builder = createBuilder(options, withLoaderCaches(plugins));
  const platform = addPlatformTypes(builder);
  const owners = new Owners(builder);
  for (const part of parts) {
    owners.current = part.owner;
    part.add(builder, platform);
  }
  const schema = withoutEmptySubscription(builder.toSchema());
  assertValidSchema(schema);
  assertLoadersAreOn(schema, plugins);
  // After the build, so that access is checked outside whatever a plugin has wrapped a resolver in.
  guardFields(schema, owners);
  traceRootFields(schema);
  acceptResolvedRoots(schema);
  schema.extensions = { ...schema.extensions, pothosPlugins: plugins };
  return schema;
}

/**
 * Pothos finds most mistakes only at the end, so the part at fault is the one whose predecessors
 * build without it. If even the first part fails, the same goes for the plugins.
 */
function buildOrBlame(
  parts: SchemaPart[],
  options: PothosOptions,
  plugins: string[],
): GraphQLSchema {
  try {
    return build(parts, options, plugins);
  } catch (error) {
    const reason = `${messageOf(error).replace(/\.$/, '')}.`;
    if (parts.length > 1) {
      buildOrBlame(parts.slice(0, -1), options, plugins);
    } else if (plugins.length > 0) {
      buildOrBlame(parts, options, plugins.slice(0, -1));
      throw new StartupError(
        `The Pothos plugin "${plugins.at(-1)}" does not work with these options. ${reason}`,
      );
    }
    throw new StartupError(`The schema of ${parts.at(-1)?.owner} does not build. ${reason}`);
  }
}

/** One schema from all parts, the platform's first. */
export function assembleSchema(parts: SchemaPart[], options: PothosOptions = {}): GraphQLSchema {
  checkPothosOptions(options);
  const { watched, assertAllUsed } = watchOptions(options);
  const schema = buildOrBlame(parts, watched, options.plugins ?? []);
  assertAllUsed();
  return schema;
}
