import { Collection, type EntityProperty, ReferenceKind, Utils, wrap } from '@mikro-orm/core';
import type { EntityManager } from './store.ts';

type Loaded = Record<string, unknown>;

function itemsOf(collection: Collection<object>): object[] | undefined {
  return collection.isInitialized() ? collection.getItems() : undefined;
}

function snapshotProperty(entity: Loaded, { name, kind }: EntityProperty): () => void {
  const value = entity[name];
  if (value instanceof Collection) {
    const items = itemsOf(value);
    const isPartial = value.isPartial();
    return () => {
      entity[name] = items ? value : new Collection(entity, undefined, false);
      if (items) value.hydrate(items, false, isPartial);
    };
  }
  const isRelation = kind === ReferenceKind.MANY_TO_ONE || kind === ReferenceKind.ONE_TO_ONE;
  const kept = isRelation ? value : Utils.copy(value);
  return () => {
    if (!Utils.equals(entity[name], kept) || isRelation) entity[name] = kept;
  };
}

/**
 * Notes what the entities of a flushed `em` hold, and gives the function that puts it back and
 * forgets all others. The ORM has no such rollback, so this sets its private state too.
 */
export function snapshotEntities(em: EntityManager): () => void {
  const unitOfWork = em.getUnitOfWork();
  const snapshots = (unitOfWork.getIdentityMap().values() as Loaded[]).map((entity) => {
    const { __meta, __originalEntityData, __initialized, __loadedProperties } = wrap(entity, true);
    return {
      entity,
      // An embedded object or a getter stands for the others.
      properties: __meta.props
        .filter(({ embedded, getter, setter }) => !embedded && (!getter || setter))
        .map((property) => snapshotProperty(entity, property)),
      state: {
        __originalEntityData: __originalEntityData && { ...__originalEntityData },
        __initialized,
        __loadedProperties: new Set(__loadedProperties),
      },
    };
  });
  return () => {
    const earlier = new Set<object>(snapshots.map(({ entity }) => entity));
    for (const entity of unitOfWork.getIdentityMap().values()) {
      if (!earlier.has(entity)) unitOfWork.unsetIdentity(entity);
    }
    for (const { properties } of snapshots) for (const restore of properties) restore();
    // Also drops what was waiting to be inserted or deleted.
    unitOfWork.clear();
    for (const { entity, state } of snapshots) {
      Object.assign(wrap(unitOfWork.register(entity), true), state);
    }
  };
}
