import type { ErrorCategory } from '../../error-classification/index.ts';
import type { SwitchAction, SwitchOutcome, SwitchSource } from '../states.ts';

/** One real call to switch a card. */
export interface NewRecord {
  switchRequestId: string | null;
  cardId: string;
  carrierId: string;
  action: SwitchAction;
  source: SwitchSource;
  scene: string | null;
  attempt: number;
  outcome: SwitchOutcome;
  errorCategory: ErrorCategory | null;
  carrierCode: string | null;
  message: string | null;
  /** Null when the sender died in mid-call. */
  durationMs: number | null;
  actor: string;
}
