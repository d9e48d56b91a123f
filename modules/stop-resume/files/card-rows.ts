import { cellError, normalize, type Row, readId, trimmedLine, z } from '../../../server/index.ts';
import { chanceOfLookingRounded, looksRounded } from '../common/rounding.ts';
import { iccid, unpadded } from '../iccid.ts';
import type { CardState } from '../states.ts';
import { type CardColumn, hasNoValue, isBlank } from './card-columns.ts';
import type { StateWords } from './card-states.ts';
import type { CarrierNames } from './carrier-names.ts';
import { type ListedTerms, readTerms } from './term-cells.ts';

export const STAGED_COLUMNS =
  'iccid text collate "C", carrier_id uuid, state text collate "C", carrier_state text, terms jsonb';

interface StagedCard {
  iccid: string;
  carrier_id: string;
  state: CardState | null;
  carrier_state: string | undefined;
  terms: ListedTerms | undefined;
}

/** What only a number is printed as: with all the digits that it has, or as the largest that fits. */
const PRINTED_NUMBER = /^(?:\d[.,]\d{15,}E\+?\d\d|-?922337203685477580[78]|18446744073709551615)$/i;
/** In thousands, or with decimals. A decimal type does that too, and loses nothing. */
const FORMATTED_NUMBER = /^(\d{18,22}(?=[.,])|\d{1,3}(?:[.,]\d{3}){5,7})(?:[.,]0+)?$/;
const SCIENTIFIC = /^(\d)[.,](\d{17,21})E\+?(\d\d)$/i;

/** The digits of an ICCID that was written as a number, if all of them are there. */
function digitsOf(text: string): string | undefined {
  const [, first = '', rest, exponent] = SCIENTIFIC.exec(text) ?? [];
  if (rest?.length === Number(exponent)) return first + rest;
  return FORMATTED_NUMBER.exec(text)?.[1]?.replaceAll(/\D/g, '');
}

// A Chinese keyboard may give full-width digits, and web pages add characters that have no width.
const typedIccid = z
  .string()
  .overwrite((text) => normalize(text).replaceAll(/\p{Cf}/gu, ''))
  .pipe(iccid);
const carrierWord = trimmedLine(128);

/** Reads the rows of one file, and notes what its checks need to know of them. */
export class CardRows {
  readonly roundedLines: number[] = [];
  readonly cancelledLines: number[] = [];
  /** How many of these rows would look rounded by chance. */
  expectedRounded = 0;
  hasPadding = false;
  /** The terms that some row gives. */
  readonly given: Set<keyof ListedTerms> = new Set();
  readonly #carriers: CarrierNames;
  readonly #states: StateWords;
  readonly #carrierId: string | undefined;

  /** `carrierId` is for the rows that name none. */
  constructor(carriers: CarrierNames, states: StateWords, carrierId: string | undefined) {
    this.#carriers = carriers;
    this.#states = states;
    this.#carrierId = carrierId;
  }

  read(row: Row<CardColumn>): StagedCard {
    const { line, cells } = row;
    const digits = digitsOf(cells.iccid);
    if (digits ? looksRounded(digits) : PRINTED_NUMBER.test(cells.iccid)) {
      const cause =
        'went through a floating-point number, which cannot hold all its digits: keep ICCIDs as ' +
        'text, and take them from their source again';
      throw cellError(line, 'iccid', cells.iccid, cause);
    }
    const card = readId(digits ? { line, cells: { iccid: digits } } : row, 'iccid', typedIccid);
    const carrierId = this.#carrierOf(row);
    const listed = this.#states.read(row, carrierId);
    // An export gives the word beside the state, so that a card never activated stays known as that.
    const takesWord = listed?.state === 'UNKNOWN' && !hasNoValue(row, 'carrier_state');
    const word = takesWord ? readId(row, 'carrier_state', carrierWord) : listed?.carrierState;
    const terms = readTerms(row);

    if (looksRounded(card)) this.roundedLines.push(line);
    this.expectedRounded += chanceOfLookingRounded(card);
    this.hasPadding ||= unpadded(card) !== card;
    if (listed?.isCancelled) this.cancelledLines.push(line);
    for (const [name, value] of Object.entries(terms ?? {})) {
      if (value !== undefined) this.given.add(name as keyof ListedTerms);
    }
    const state = listed?.state ?? null;
    return { iccid: card, carrier_id: carrierId, state, carrier_state: word, terms };
  }

  #carrierOf(row: Row<CardColumn>): string {
    if (this.#carrierId && isBlank(row, 'carrier')) return this.#carrierId;
    const { line, cells } = row;
    const carrier = this.#carriers.find(cells.carrier);
    if ('problem' in carrier) throw cellError(line, 'carrier', cells.carrier, carrier.problem);
    return carrier.id;
  }
}
