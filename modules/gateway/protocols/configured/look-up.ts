import { mapTexts } from '../json.ts';
import type { Definition, Operation } from './definition.ts';
import { templateOf } from './request.ts';
import { placeholdersIn } from './templates.ts';

/** Whether the definition's LOOK_UP_CARD gives a value that this call needs and lacks. */
export function needsLookUp(
  { operations, common }: Definition,
  operation: Operation,
  parameters: Record<string, unknown>,
): boolean {
  const lookUp = operations.LOOK_UP_CARD;
  if (!lookUp || lookUp === operation) return false;
  const needed = new Set(operation.byState ? ['param.carrierState'] : []);
  mapTexts(templateOf(operation, common, parameters), (text) => {
    for (const { name, isOptional } of placeholdersIn(text) ?? []) {
      if (!isOptional) needed.add(name);
    }
  });
  const { reference, phoneNumber, state } = lookUp.reply;
  return Object.entries({ reference, phoneNumber, carrierState: state }).some(
    ([name, isGiven]) => isGiven && needed.has(`param.${name}`) && parameters[name] == null,
  );
}
