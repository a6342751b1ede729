import { type Command, InvalidArgumentError } from 'commander';
import { runExport } from '../audit/steady';
import { Policies } from '../pipeline/policy-files';
import { Collector } from '../policy/schema';
import { locations } from '../protocol/locations';

export function addExportCommand(program: Command): void {
  program
    .command('export')
    .description('send the decisions that an OpenTelemetry collector does not have yet')
    .option(
      '--otlp <url>',
      "the collector's OTLP/HTTP address; by default those of your own and the managed policy",
      collectorAt,
    )
    .action(async ({ otlp }: { otlp?: Collector }) => {
      const { collectors } = new Policies(locations()).everywhere();
      const chosen = otlp ? [collectors.find((one) => one.otlp === otlp.otlp) ?? otlp] : collectors;
      if (chosen.length === 0) throw new Error('name a collector with --otlp URL, or with "export" in your policy');
      for (const collector of chosen) if (await runExport(collector, process.env, 'inherit')) process.exitCode = 2;
    });
}

function collectorAt(otlp: string): Collector {
  const { data } = Collector.safeParse({ otlp });
  if (!data) throw new InvalidArgumentError('Give a URL that starts with http:// or https://.');
  return data;
}
