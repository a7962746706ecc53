/** Numbers from 0 to 1, by Park and Miller's generator. */
export function seededRandom(seed: number): () => number {
  const modulus = 2 ** 31 - 1;
  let state = 1 + ((Math.abs(seed) * 1_000_003 + 12_345) % (modulus - 1));
  return () => (state = (state * 48_271) % modulus) / modulus;
}
