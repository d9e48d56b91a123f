import type { ErrorCategory } from '../../error-classification/index.ts';
import type { SwitchAction, SwitchOrigin, SwitchOutcome, SwitchSource } from '../states.ts';

/** One real call to switch a card. */
export interface NewRecord {
  switchRequestId: string | null;
  cardId: string;
  carrierId: string;
  tenantId: string | null;
  origin: SwitchOrigin;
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
