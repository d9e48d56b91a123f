import type { Carrier } from '../entities.ts';
import type { Circuit } from './entity.ts';
import { isFlapping, isWithinDay } from './rules.ts';

type Alert = [key: string, message: string];

/** A later opening has a key of its own, so that no quiet period hides it. */
function keyOf(trouble: string, { carrierId, openingNumber }: Circuit): string {
  return `gateway.${trouble}.${carrierId}${openingNumber > 1 ? `.${openingNumber}` : ''}`;
}

/** For a refusal that has not opened the circuit. */
export function refusalAlert({ id, code }: Carrier, problem: string): Alert {
  return [
    `gateway.account.${id}`,
    `Calls to the carrier ${code} fail on its account or configuration: ${problem}`,
  ];
}

export function openingAlert({ code }: Carrier, circuit: Circuit, now: Date): Alert {
  const flapping = isFlapping(circuit)
    ? ' Its circuit keeps opening, so the next alert comes when it has stayed closed for five minutes.'
    : '';
  if (circuit.cause === 'ACCOUNT') {
    // The alert for one bad card has had the plain key.
    const isTaken = circuit.openingNumber === 1 && isWithinDay(circuit.loneRefusalAt, now);
    return [
      `${keyOf('account', circuit)}${isTaken ? '.1' : ''}`,
      `Calls to the carrier ${code} fail on its account or configuration: ${circuit.problem} ` +
        `Automatic work waits. Mend the carrier's settings, or probe it once the account is mended.${flapping}`,
    ];
  }
  return [
    keyOf('circuit-open', circuit),
    `The carrier ${code} is failing: ${circuit.problem} ` +
      `Automatic work waits, and goes on by itself when a probe succeeds.${flapping}`,
  ];
}

export function closingAlert({ code }: Carrier, circuit: Circuit): Alert {
  return [
    keyOf('circuit-closed', circuit),
    `The carrier ${code} works again, and automatic work goes on.`,
  ];
}

/**
 * Whether a closing ends the trouble of an alert. After faults alone, a refusal that opened no
 * circuit may still stand.
 */
export function endedByClosing({ carrierId, announcedCause }: Circuit): (key: string) => boolean {
  const troubles = announcedCause === 'ACCOUNT' ? ['circuit-open', 'account'] : ['circuit-open'];
  return (key) => troubles.some((trouble) => key.startsWith(`gateway.${trouble}.${carrierId}`));
}
