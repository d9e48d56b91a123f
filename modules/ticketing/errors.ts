import { ConflictError, NotFoundError, UserError } from '../../server/index.ts';
import type { SeatClass } from './seats/layout.ts';

export class SoldOutError extends UserError {
  readonly code = 'SOLD_OUT';
  override readonly isPassing = true;
  readonly seatClass: SeatClass;

  constructor(seatClass: SeatClass) {
    super(`Too few ${seatClass} seats are free for this journey.`);
    this.seatClass = seatClass;
  }
}

export function noSuchRun(): NotFoundError {
  return new NotFoundError('There is no run with that id.');
}

export function noSuchPassenger(position: number): NotFoundError {
  return new NotFoundError(`There is no passenger with the id of ticket ${position + 1}.`);
}

export function alreadyTravelling(position: number): ConflictError {
  return new ConflictError(
    `The passenger of ticket ${position + 1} has a seat on part of this journey.`,
  );
}

export function requestIdConflict(): ConflictError {
  return new ConflictError('This requestId was used for another order: choose a new one.');
}
