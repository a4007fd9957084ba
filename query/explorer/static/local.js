// Verdicts that are kept in this browser, for all spaces. They have no relations.
const STORED = "wordstill.verdicts";

// Normalise as `wordstill.fold` does, so that the words of a loaded file match those of an imported space.
export const fold = (word) => word.normalize("NFC").replaceAll("İ", "i").toLowerCase().replaceAll("’", "'");

// Map the JSON of a one-way pair, or of one word that is rejected everywhere, to "accept" or "reject".
function stored() {
  try {
    return new Map(JSON.parse(localStorage.getItem(STORED)));
  } catch {
    return new Map();
  }
}

export function localVerdicts() {
  return [...stored()].map(([key, verdict]) => {
    const [word, neighbour = null] = JSON.parse(key);
    return { word, neighbour, verdict, relation: null };
  });
}

// Storage is read again, as another tab may have changed it.
export function keepLocally(rows) {
  const verdicts = stored();
  for (const { word, neighbour, verdict } of rows) {
    const key = JSON.stringify([word, neighbour].filter(Boolean).map(fold));
    verdict ? verdicts.set(key, verdict) : verdicts.delete(key);
  }
  try {
    localStorage.setItem(STORED, JSON.stringify([...verdicts]));
  } catch {
    throw new Error("The browser has no room to keep that. Download your verdicts, and go on in the files.");
  }
}
