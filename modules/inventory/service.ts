import {
  type Caller,
  check,
  Fault,
  GroupCommit,
  type ModuleContext,
  NotAppliedFault,
  parse,
  type Topic,
  type Transaction,
  ValidationError,
} from '../../server/index.ts';
import { LockTimeoutFault } from '../../server/public/database.ts';
import { type Job } from '../../server/public/work.ts';
import type { StockChanges } from './changes.ts';
import { apply, type Command, type Result, type Results, rowsOf } from './commands.ts';
import { compensationJob } from './compensation.ts';
import type { HoldEvent } from './hold-events.ts';
import type { ConfirmResult } from './hold-expiry.ts';
import type { ConfirmAllResult, PlaceAllResult, ReleaseAllResult } from './hold-groups.ts';
import type { MoveResult } from './hold-move.ts';
import type { ReleaseResult } from './hold-release.ts';
import type { PlaceResult } from './holds.ts';
import { reachOf } from './hotel-scope.ts';
import * as inputs from './inputs.ts';
import type { StockOpResult } from './ledger.ts';
import type { InventorySettings } from './settings.ts';

/**
 * Changes stock. With a transaction, a method writes in it; without, it joins a group commit and
 * answers after that. Refusals and conflicts are returned, so that a frozen refusal can commit.
 * The ledger's entries name the `caller`.
 */
export class Inventory {
  readonly compensation: Job;
  readonly changes: StockChanges;
  readonly holdEvents: Topic<HoldEvent>;
  readonly settings: ModuleContext<InventorySettings>['settings'];
  readonly #commits: GroupCommit<Command, Result>;

  constructor(context: ModuleContext<InventorySettings>) {
    const { database, settings, metrics, outbound } = context;
    const changes: StockChanges = context.events.topic('inventory.stock');
    this.changes = changes;
    this.holdEvents = context.events.topic('inventory.holds', { batched: true });
    this.settings = settings;
    const batchSizes = metrics.histogram(
      'inventory_batch_requests',
      'Requests answered by one commit.',
      [1, 4, 16, 64, 256, 1024],
    );
    this.#commits = new GroupCommit(database, {
      apply: (transaction, commands, locking, onWriting) =>
        apply(transaction, commands, {
          keepsStock: settings.enabled,
          forgivesExpiry: outbound.isPaused,
          locking,
          changes,
          holdEvents: this.holdEvents,
          onWriting,
        }),
      rowsOf,
      takesTurns: true,
      maxQueuedSize: () => settings.maxQueued,
      onCommit: (results) => batchSizes.observe(results.length),
    });
    metrics.gauge(
      'inventory_queued_operations',
      'Operations waiting for a commit.',
      () => this.#commits.size,
    );
    this.compensation = compensationJob(context, async (scanned, lockWaitMs) => {
      const { hotelId, key, round, version } = scanned;
      const command: Command = { type: 'finish', holds: [{ hotelId, key, round }], version };
      return (await this.#commits.submit(command, lockWaitMs)) === true;
    });
  }

  /** Deducts or releases. Without a `caller`, it is an unlimited one's. Throws `ValidationError`. */
  async applyOne(
    input: inputs.StockOp,
    transaction?: Transaction,
    caller?: Caller,
  ): Promise<StockOpResult> {
    const ops = [parse(inputs.stockOp, input)];
    const [result] = await this.#write(
      { type: 'stock', ops, reach: reachOf(caller) },
      transaction,
      caller,
    );
    return result as StockOpResult;
  }

  /** Each operation stands alone: one that is not valid gets a `ValidationError` in its place. */
  async applyMany(
    ops: inputs.StockOp[],
    transaction?: Transaction,
    caller?: Caller,
  ): Promise<(StockOpResult | ValidationError)[]> {
    if (ops.length > inputs.MAX_BATCH_OPS) {
      throw new Fault(
        'LIMIT_EXCEEDED',
        `A request may have ${inputs.MAX_BATCH_OPS} operations: split this one.`,
      );
    }
    const checked = ops.map((op) => check(inputs.stockOp, op));
    const valid = checked.filter((op): op is inputs.StockOp => !(op instanceof ValidationError));
    const command = { type: 'stock' as const, ops: valid, reach: reachOf(caller) };
    const results = valid.length > 0 ? await this.#write(command, transaction, caller, true) : [];
    let next = 0;
    return checked.map((op) =>
      op instanceof ValidationError ? op : (results[next++] as StockOpResult),
    );
  }

  /** Takes all nights of a stay, or none. */
  async placeHold(
    input: inputs.Placement,
    transaction?: Transaction,
    caller?: Caller,
  ): Promise<PlaceResult> {
    return this.#write(
      { type: 'place', holds: [parse(inputs.placement, input)] },
      transaction,
      caller,
    );
  }

  /** Places up to 20 holds of one hotel, all or none. */
  async placeHolds(
    holds: inputs.Placement[],
    transaction?: Transaction,
    caller?: Caller,
  ): Promise<PlaceAllResult> {
    return this.#write(
      { type: 'placeAll', holds: parse(inputs.placements, holds, ['holds']) },
      transaction,
      caller,
    );
  }

  /** Changes the stay of a live round, as the next round. */
  async moveHold(
    input: inputs.Move,
    transaction?: Transaction,
    caller?: Caller,
  ): Promise<MoveResult> {
    return this.#write({ type: 'move', holds: [parse(inputs.move, input)] }, transaction, caller);
  }

  /** Gives a live round `ttlSeconds` from now, unless it has more. */
  async extendHold(
    input: inputs.Extension,
    transaction?: Transaction,
    caller?: Caller,
  ): Promise<ConfirmResult> {
    return this.#write(
      { type: 'extend', holds: [parse(inputs.extension, input)] },
      transaction,
      caller,
    );
  }

  /** Removes the expiry of a live round. */
  async confirmHold(
    input: inputs.RoundName,
    transaction?: Transaction,
    caller?: Caller,
  ): Promise<ConfirmResult> {
    return this.#write(
      { type: 'confirm', holds: [parse(inputs.roundName, input)] },
      transaction,
      caller,
    );
  }

  /** Confirms all of these rounds, or none. */
  async confirmHolds(
    holds: inputs.RoundName[],
    transaction?: Transaction,
    caller?: Caller,
  ): Promise<ConfirmAllResult> {
    return this.#write(
      { type: 'confirmAll', holds: parse(inputs.roundNames, holds, ['holds']) },
      transaction,
      caller,
    );
  }

  /** If a night stays locked, the release is still recorded, and answers RELEASE_PENDING. */
  async releaseHold(
    input: inputs.RoundName,
    transaction?: Transaction,
    caller?: Caller,
  ): Promise<ReleaseResult> {
    return this.#release(
      { type: 'release', holds: [parse(inputs.roundName, input)], recordOnly: false },
      transaction,
      caller,
    );
  }

  /** Releases all of these rounds, or none. */
  async releaseHolds(
    holds: inputs.RoundName[],
    transaction?: Transaction,
    caller?: Caller,
  ): Promise<ReleaseAllResult> {
    return this.#release(
      { type: 'releaseAll', holds: parse(inputs.roundNames, holds, ['holds']), recordOnly: false },
      transaction,
      caller,
    );
  }

  drain(): Promise<void> {
    return this.#commits.drain();
  }

  async #release<Kind extends Command & { recordOnly: boolean }>(
    command: Kind,
    transaction?: Transaction,
    caller?: Caller,
  ): Promise<Results[Kind['type']]> {
    try {
      return await this.#write(command, transaction, caller);
    } catch (error) {
      if (!(error instanceof LockTimeoutFault)) throw error;
      return this.#write({ ...command, recordOnly: true }, transaction, caller);
    }
  }

  /** A large command waits behind its own caller's others, and so holds up nobody else's. */
  async #write<Kind extends Command>(
    command: Kind,
    transaction?: Transaction,
    caller?: Caller,
    isLarge = false,
  ): Promise<Results[Kind['type']]> {
    command.caller = caller?.actor;
    let result: Result;
    if (transaction) result = await this.#commits.applyWithin(transaction, command);
    else if (caller && isLarge) result = await this.#commits.submitFor(caller.id, command);
    else result = await this.#commits.submit(command);
    if (result instanceof NotAppliedFault) throw result;
    return result as Results[Kind['type']];
  }
}
