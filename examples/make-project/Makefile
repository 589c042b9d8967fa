# make CC='loopwright launch cc'
#
# The directive is a comment, so a plain `make` builds without a warning too.
CFLAGS = -O2 -Wall -Wextra -Werror -MMD

scores: scores.o

clean:
	$(RM) scores *.o *.d

.PHONY: clean
-include scores.d
