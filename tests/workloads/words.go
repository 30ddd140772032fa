// Keeps goroutines busy in Go and, through cgo, in C.
package main

/*
static unsigned scramble(unsigned value)
{
	for (int i = 0; i < 100; i++)
		value = value * 7919 % 10007;
	return value;
}
*/
import "C"

import "fmt"

func countWords(results chan int) {
	counts := map[string]int{}
	for i := 0; i < 400000; i++ {
		counts[fmt.Sprintf("%x", C.scramble(C.uint(i)))]++
	}
	results <- len(counts)
}

func main() {
	results := make(chan int)
	go countWords(results)
	go countWords(results)
	fmt.Println(<-results + <-results)
}
