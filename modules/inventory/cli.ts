import { Command, comparisonCommand, exportCommand, importCommand } from '../../server/index.ts';
import {
  beginCommand,
  cancelCommand,
  completeCommand,
  restartCommand,
  statusCommand,
} from './cutover/cli.ts';
import * as kinds from './files/kinds.ts';
import { occupancyExport } from './files/occupancy-export.ts';
import { reconciliation } from './reconcile/kind.ts';
import { reportOf } from './reconcile/report.ts';

export function inventoryCommands(): Command[] {
  return [
    new Command('stock')
      .description('import and export the calendar of a running server')
      .addCommand(importCommand('import', kinds.calendarImport))
      .addCommand(exportCommand('export', kinds.calendarExport)),
    new Command('ledger')
      .description('export the ledger of a running server')
      .addCommand(exportCommand('export', kinds.ledgerExport)),
    new Command('holds')
      .description('export and reconcile the holds of a running server')
      .addCommand(exportCommand('export', kinds.holdsExport))
      .addCommand(comparisonCommand('reconcile', reconciliation, reportOf)),
    new Command('occupancy')
      .description('export the occupancy of a running server')
      .addCommand(exportCommand('export', occupancyExport)),
    new Command('cutover')
      .description("move hotels from another system's ledger onto a running server")
      .addCommand(beginCommand())
      .addCommand(importCommand('counts', kinds.countsImport))
      .addCommand(importCommand('operations', kinds.operationsImport))
      .addCommand(importCommand('holds', kinds.holdsImport))
      .addCommand(statusCommand())
      .addCommand(completeCommand())
      .addCommand(restartCommand())
      .addCommand(cancelCommand()),
  ];
}
