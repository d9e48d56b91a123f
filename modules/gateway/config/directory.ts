import { type EntityManager, NotFoundError } from '../../../server/index.ts';
import { Carrier, LimitGroup } from '../entities.ts';
import { BUILT_IN_OPERATIONS, FETCH_TOKEN } from '../operations.ts';
import type { Protocol } from '../protocols/protocol.ts';

function scoped(carrierId: string | null | undefined, operation: string): string {
  return `${carrierId ?? ''}\n${operation}`;
}

/** All carriers and groups at one moment, as the limiter reads them. */
export class Directory {
  /** In the order of their codes, as are the groups. */
  readonly carriers: ReadonlyMap<string, Carrier>;
  readonly groups: readonly LimitGroup[];
  /** Of those that are on. */
  readonly groupsWithQuotas: readonly LimitGroup[];
  readonly #byOperation = new Map<string, LimitGroup>();

  constructor(carriers: Carrier[], groups: LimitGroup[]) {
    this.carriers = new Map(carriers.map((carrier) => [carrier.id, carrier]));
    this.groups = groups;
    this.groupsWithQuotas = groups.filter(({ enabled, quotas }) => enabled && quotas.length > 0);
    for (const group of groups.filter(({ enabled }) => enabled)) {
      for (const name of group.operations)
        this.#byOperation.set(scoped(group.carrierId, name), group);
    }
  }

  static async read(em: EntityManager): Promise<Directory> {
    const byCode = { orderBy: { code: 'asc' } } as const;
    return new Directory(await em.findAll(Carrier, byCode), await em.findAll(LimitGroup, byCode));
  }

  /**
   * The enabled group of a carrier, or with null the global one, that has an operation. Spaces around
   * the name take no call past its limit.
   */
  groupOf(carrierId: string | null, operation: string): LimitGroup | undefined {
    const exact = this.#byOperation.get(scoped(carrierId, operation));
    return exact ?? this.#byOperation.get(scoped(carrierId, operation.trim()));
  }

  /** The built-in ones, and then all that a group, carrier or protocol names. */
  operations(ofProtocol: (carrier: Carrier) => string[]): string[] {
    const named = [
      ...this.groups.flatMap(({ operations }) => operations),
      ...this.carriers.values().flatMap(({ safeOperations }) => safeOperations),
      ...this.carriers.values().flatMap(ofProtocol),
    ];
    return [...new Set([...BUILT_IN_OPERATIONS, ...named.sort()])];
  }

  /** Those that its protocol knows, and then all that it or a group over it names. */
  operationsOf(carrier: Carrier, protocol: Protocol | undefined): string[] {
    const named = this.groups
      .filter(({ carrierId }) => !carrierId || carrierId === carrier.id)
      .flatMap(({ operations }) => operations)
      .concat(carrier.safeOperations, protocol?.token ? FETCH_TOKEN : []);
    return [...new Set([...(protocol?.operations ?? BUILT_IN_OPERATIONS), ...named.sort()])];
  }
}

export function noSuchCarrier(): NotFoundError {
  return new NotFoundError('There is no carrier with that id: `carriers` lists them.');
}
