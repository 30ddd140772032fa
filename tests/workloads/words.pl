# Keeps Perl busy in its regex engine, hashes and sort, for the CPU seconds given.
use strict;
use warnings;

my $text = join ' ', map { sprintf '%x-%d', $_ * 2654435761, $_ % 97 } 1 .. 20000;
my @ranked;
do {
	my %count;
	$count{$1}++ while $text =~ /([a-f]+\d)/g;
	(my $upper = $text) =~ s/(\w+)-/\U$1/g;
	@ranked = sort { $count{$b} <=> $count{$a} or $a cmp $b } keys %count;
} while ((times)[0] < $ARGV[0]);
print "$ranked[0]\n";
