package reqs

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/idna"
)

func TestTheLengthOfALabelAgreesWithPackageIDNA(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	scripts := []rune{'a', 'à', 'а', '一', '😀'}
	for range 2000 {
		label := make([]rune, random.IntN(70))
		for i := range label {
			label[i] = scripts[random.IntN(1+random.IntN(len(scripts)))] + random.Int32N(20)
		}
		encoded, err := idna.Punycode.ToASCII(string(label))
		require.NoError(t, err)
		require.Equal(t, len(encoded), encodedLength(label), encoded)
	}
}

func TestAHostIsMeasuredInASCII(t *testing.T) {
	assert.False(t, hostIsTooLong(strings.Repeat("a", 255)))
	assert.True(t, hostIsTooLong(strings.Repeat("a", 256)))
	assert.False(t, hostIsTooLong(strings.Repeat("é。", 31)+"example"))
	assert.True(t, hostIsTooLong(strings.Repeat("é.", 32)))
}
