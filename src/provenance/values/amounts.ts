/** The numbers in a text, whether it writes `1,200.50` or `1.200,50`. Parts of dates, times and names are none. */
export function amountsIn(text: string): { amount: number; at: number }[] {
  return [...text.matchAll(/(?<![\w.,:/#-])\d+(?:[.,']\d+)*(?![\w:/]|-\d|[.,]\d)/g)].map(({ 0: written, index }) => {
    const [, whole = '', cents = '0'] = /^(.*?)(?:[.,](\d\d?))?$/.exec(written) ?? [];
    return { amount: Number(`${whole.replace(/\D/g, '')}.${cents}`), at: index };
  });
}
