(* Keeps native OCaml, its collector and its C primitives busy. *)
module Counts = Map.Make (String)

let rec count_words counts i =
  if i = 0 then Counts.cardinal counts
  else
    let word = Printf.sprintf "%x" (i * 7919 mod 10007) in
    let count = try Counts.find word counts with Not_found -> 0 in
    count_words (Counts.add word (count + 1) counts) (i - 1)

let () = Printf.printf "%d\n" (count_words Counts.empty 1_000_000)
