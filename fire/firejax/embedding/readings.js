// Senses and explanations in the page. It follows the Python, and tests hold it to its answers.

// Average linkage: joins items while groups are at least that similar.
function clusters(items, similarity, least) {
  const mutual = items.map(() => new Float64Array(items.length)), groups = items.map((_, at) => [at]);
  for (let i = 0; i < items.length; i++) for (let j = 0; j < i; j++) mutual[i][j] = mutual[j][i] = similarity(items[i], items[j]);
  const open = range(items.length);
  for (;;) {
    let best = least, kept = -1, joined = -1;
    for (let i = 0; i < open.length; i++) {
      const row = mutual[open[i]];
      for (let j = i + 1; j < open.length; j++) if (row[open[j]] >= best) [best, kept, joined] = [row[open[j]], open[i], open[j]];
    }
    if (kept < 0) break;
    const share = groups[joined].length / (groups[kept].length + groups[joined].length);
    for (const at of open) mutual[at][kept] = mutual[kept][at] += share * (mutual[joined][at] - mutual[kept][at]);
    groups[kept].push(...groups[joined]);
    open.splice(open.indexOf(joined), 1);
  }
  return open.map((at) => groups[at].sort((i, j) => i - j).map((member) => items[member]));
}

function openReadings({ words, knownSenses, senses: senseRule, groups: groupRule, places: placeRule }, fire) {
  const { points, mass, field, pointsOf } = fire;
  const heightsAt = (point) => words.map((_, other) => field(other, points, point));

  function telling(plain, count) {
    const scores = plain.slice(0, senseRule.among).map((score, at) => score / (at + senseRule.familiar_rank) ** senseRule.familiarity);
    const best = ranked(scores).slice(0, count);
    return best.filter((at) => scores[at] > senseRule.least_score * scores[best[0]]);
  }

  // senses.py
  function byLocation(id, scores) {
    const nearness = scores.map((score, other) => (other === id ? 0 : Math.max(score, 0)));
    const heaviest = pointsOf(id).sort((p, q) => mass(q) - mass(p)).slice(0, senseRule.most_locations);
    const all = heaviest.map((point) => {
      const terms = heightsAt(point).map((height) => mass(point) * height), row = terms.map((term, other) => term * nearness[other]);
      const ids = telling(row, senseRule.words);
      return { point, row, ids, weight: sum(ids.map((other) => terms[other] / ids.length)) };
    });
    const own = all.filter(({ weight }) => weight > senseRule.smallest * Math.max(...all.map((each) => each.weight)));
    const sim = (p, q) => sum(p.ids.flatMap((i) => q.ids.map((j) => fire.sim(i, j))));
    for (const each of own) each.norm = Math.sqrt(sim(each, each));
    const found = clusters(own, (p, q) => sim(p, q) / p.norm / q.norm, senseRule.apart).map((group) => ({
      ids: telling(words.map((_, other) => sum(group.map(({ row }) => row[other]))), senseRule.words),
      weight: sum(group.map(({ weight }) => weight)),
      locations: group.map(({ point }) => point),
    })).sort((p, q) => q.weight - p.weight);
    return found.filter(({ weight }, at) => !at || weight >= senseRule.smallest * sum(found.map((each) => each.weight)));
  }

  // neighbor_groups.py
  function byNeighbours(id, scores) {
    const most = Math.floor(Math.min(Math.max(groupRule.share * words.length, groupRule.fewest), groupRule.most));
    const near = ranked(scores).filter((other) => other !== id).slice(0, most);
    const found = clusters(near, fire.similarity, (groupRule.apart * sum(near.map((other) => scores[other]))) / near.length);
    const smallest = Math.min(Math.max(groupRule.smallest * near.length, 2), Math.max(...found.map((group) => group.length)));
    const gain = (point) => mass(point) * field(id, points, point);
    const meeting = (other) => pointsOf(other).sort((p, q) => gain(q) - gain(p))[0];
    return found.filter((ids) => ids.length >= smallest).map((ids) => ({ ids, weight: ids.length, locations: ids.slice(0, 10).map(meeting) }));
  }

  return {
    senses(id, scores) {
      if (knownSenses) return knownSenses[id];
      const found = (fire.isRadial ? byLocation : byNeighbours)(id, scores), total = sum(found.map(({ weight }) => weight));
      return found.map(({ ids, weight, locations }) => ({ ids, weight: weight / total, spots: locations.map(fire.spot) }));
    },

    // explanations.py
    places(id, other) {
      const termsOf = (i, j) => pointsOf(i).map((point) => ({ point, adds: (mass(point) * field(j, points, point)) / fire.divisor(i, j) }));
      const terms = [...termsOf(id, other), ...termsOf(other, id)].sort((p, q) => Math.abs(q.adds) - Math.abs(p.adds));
      const namesAt = (point) => telling(heightsAt(point).map((height, at) => (at === id || at === other ? 0 : height)), placeRule.words);
      return clusters(terms.slice(0, placeRule.most_locations), (p, q) => -fire.distance(p.point, q.point), -placeRule.distance)
        .map((group) => ({ point: group[0].point, adds: sum(group.map(({ adds }) => adds)) }))
        .filter(({ adds }) => Math.abs(adds) >= placeRule.least_contribution)
        .map((place) => ({ ...place, ids: namesAt(place.point) }))
        .sort((p, q) => q.adds - p.adds);
    },
  };
}
