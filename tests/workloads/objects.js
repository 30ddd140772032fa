// Keeps Node busy in generated code, builtins and the collector.
let total = 0;
for (let round = 0; round < 40; round++) {
	const items = Array.from({ length: 20000 }, (_, i) => ({
		name: `item ${(i * 7919 + round) % 10007}`,
	}));
	items.sort((a, b) => (a.name < b.name ? -1 : 1));
	total += JSON.parse(JSON.stringify(items)).length;
}
console.log(total);
