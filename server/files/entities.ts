import { defineEntity, p } from '@mikro-orm/core';
import { column } from '../database/columns.ts';

/** The ids of one kind that a file has, and that were not stored. */
export interface NewIds {
  count: number;
  /** The first 200, each with the fields that name it. */
  listed: Record<string, string>[];
}

export interface ImportSummary {
  rows: number;
  counts: Record<string, number>;
  warnings: string[];
  /** By kind, such as `tenants`. */
  newIds?: Record<string, NewIds>;
}

/** An `importId` that has been used. It is kept for good. */
export const FinishedImport = defineEntity({
  name: 'FinishedImport',
  tableName: 'platform_import',
  properties: {
    /** A hash of the caller, the kind of file and the id. */
    scope: column.identifier().primary(),
    /** A hash of the rows as they were read, so the same however the file was saved. */
    digest: p.text(),
    /** Null only inside the transaction that applies it. */
    summary: p.json<ImportSummary>().nullable(),
    createdAt: column.createdAt(),
  },
});

export const StagedChunk = defineEntity({
  name: 'StagedChunk',
  tableName: 'platform_staged_chunk',
  properties: {
    uploadId: p.uuid().primary(),
    position: p.integer().primary(),
    /** Lines for COPY, or JSON, as its writer chooses. */
    rows: p.text(),
    createdAt: column.createdAt(),
  },
});
