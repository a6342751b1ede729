import type { Prediction } from '../prediction';

export async function predictFetch(prediction: Prediction, urls: readonly string[]): Promise<void> {
  for (const url of urls) prediction.unknown(`fetch ${url}`);
}

export function predictWebSearch(prediction: Prediction, query: string): void {
  prediction.unknown(`search the web for ${query}`);
}
