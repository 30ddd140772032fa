// Keeps a C++ compiler busy; -DCOPIES=N sets for how long.
#include <algorithm>
#include <functional>
#include <map>
#include <regex>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#ifndef COPIES
#define COPIES 2
#endif

template <int N> struct Item {
	std::string name;
	int rank = N;
};

template <int N> std::size_t tally(const std::vector<std::string> &names)
{
	std::map<std::string, Item<N>> ordered;
	std::unordered_map<std::string, std::vector<Item<N>>> grouped;
	std::vector<Item<N>> items;

	for (const auto &name : names) {
		items.push_back(ordered[name]);
		grouped[name].push_back(items.back());
	}
	std::stable_sort(items.begin(), items.end(),
			 [](auto &a, auto &b) { return a.name < b.name; });
	return items.size() + grouped.size();
}

template <int... N>
std::size_t tally_all(const std::vector<std::string> &names,
		      std::integer_sequence<int, N...>)
{
	return std::max({ tally<N>(names)... });
}

std::size_t tally_matching(const std::vector<std::string> &names)
{
	if (!std::regex_match(names.front(), std::regex("[a-z]+")))
		return 0;
	return tally_all(names, std::make_integer_sequence<int, COPIES>());
}
