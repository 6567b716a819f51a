// Finds the word that was typed, or those that may have been meant.

function openSpelling(words) {
  const ids = new Map(words.map((word, id) => [word, id]));
  const tidied = (text) => text.trim().replace(/\s+/g, " ").replace(/’|(?<=\p{L})[´`‘ʼ′](?=\p{L})/gu, "'").normalize("NFKC");
  const unaccented = (text) => tidied(text).normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  let plainWords;
  const plain = () => (plainWords ??= words.map(unaccented));

  // How many letters must be added, dropped, changed or swapped with the next.
  function edits(a, b) {
    let older = [], above = range(b.length + 1);
    for (let i = 1; i <= a.length; i++) {
      const row = [i];
      for (let j = 1; j <= b.length; j++) {
        row[j] = Math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] !== b[j - 1]));
        if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) row[j] = Math.min(row[j], older[j - 2] + 1);
      }
      [older, above] = [above, row];
    }
    return above[b.length];
  }

  function starting(text) {
    const stem = unaccented(text);
    return stem ? words.filter((_, id) => plain()[id].startsWith(stem)).slice(0, 12) : [];
  }

  return {
    starting,

    find(text) {
      const tidy = tidied(text);
      return ids.get(text) ?? ids.get(tidy) ?? ids.get(tidy.toLowerCase()) ?? ids.get(tidy.replaceAll("İ", "I").toLowerCase());
    },

    // The nearest spellings, the most frequent first among equals, and then longer words.
    suggest(text) {
      const wanted = unaccented(text), most = wanted.length < 3 ? 0 : wanted.length < 6 ? 1 : 2;
      const distances = plain().map((word) => (Math.abs(word.length - wanted.length) > most ? Infinity : edits(wanted, word)));
      const near = range(words.length).filter((id) => distances[id] <= most).sort((a, b) => distances[a] - distances[b]);
      return [...new Set([...near.map((id) => words[id]), ...starting(text)])].slice(0, 12);
    },
  };
}
